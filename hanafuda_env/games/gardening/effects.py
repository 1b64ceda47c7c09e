"""The effects of shelving a card from the hand: what each can act on, and what it does."""

from hanafuda_env.engine.bits import CARDS, count, first, has, month_mates, nth, only, rest
from hanafuda_env.engine.jit import Array, Log, State, compiled, inlined
from hanafuda_env.engine.log import EVERYBODY, chance, emit, emit_to
from hanafuda_env.engine.state import NOBODY, seat_after, seat_count
from hanafuda_env.games.gardening import knowledge
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.drawing import draw
from hanafuda_env.games.gardening.planting import plant


@inlined
def owner_of(state: State, zones: Array, cards: int) -> int:
    for seat in range(seat_count(state)):
        if zones[seat] & cards:
            return seat
    return NOBODY


@inlined
def named_by(state: State, action: int) -> int:
    return seat_after(state, state.player, action - g.FIRST_OPPONENT + 1)


@compiled
def choices_for(state: State, effect: int, acting: int) -> int:
    """The actions that an effect offers. `acting` is its card, as a set, in the hand or on the shelf."""
    own, actions = state.shelves[state.player] & ~acting, 0
    if effect == g.RED_RIBBON or effect == g.POETRY_RIBBON:
        return own
    for steps in range(seat_count(state)):
        seat = seat_after(state, state.player, steps)
        if effect == g.BOAR:
            garden = state.gardens[seat]
            actions |= garden & ~(month_mates(g.MOON) if has(garden, g.MOON) else 0)
        elif steps == 0:
            actions |= own if effect == g.CURTAIN else 0
        elif effect == g.BLUE_RIBBON or effect == g.CURTAIN:
            actions |= state.shelves[seat]
        elif (
            effect == g.BRIDGE
            or (effect == g.PHOENIX and not has(state.opened, seat))
            or (effect == g.BUTTERFLIES and state.hand_sizes[seat] > 0)
        ):
            actions |= only(g.FIRST_OPPONENT + steps - 1)
    return actions


@compiled
def fetched_by(state: State, effect: int, acting: int, card: int) -> int:
    """What a ribbon takes when `card` is chosen."""
    return (
        state.shelves[state.player] & month_mates(card) & ~acting if effect == g.POETRY_RIBBON else only(card)
    )


@compiled
def fullest_shelves(state: State) -> int:
    """The cards that the deer shuffles into the stock."""
    cards = fullest = 0
    for seat in range(seat_count(state)):
        shelf = state.shelves[seat] & ~g.CARDS_OF[g.DEER]
        if count(shelf) > fullest:
            cards, fullest = 0, count(shelf)
        cards |= shelf if count(shelf) == fullest else 0
    return cards


@compiled
def shuffle_in(state: State, cards: int, log: Log) -> None:
    knowledge.return_to_stock(state, cards | knowledge.buried_cards(state))
    state.buried = 0
    for seat in range(seat_count(state)):
        if state.shelves[seat] & cards:
            emit(log, g.SHUFFLED, seat, state.shelves[seat] & cards, 0, 0)
            state.shelves[seat] &= ~cards
    while cards:
        state.top -= 1
        state.deck[state.top] = first(cards)
        cards = rest(cards)
    if log is not None and log.feeds_stock:  # such a stock has no order to shuffle
        return
    for place in range(CARDS - 1, state.top, -1):
        other = state.top + chance(state, place - state.top + 1, log)
        state.deck[place], state.deck[other] = state.deck[other], state.deck[place]


@compiled
def bury(state: State, card: int) -> None:
    state.top -= 1
    for place in range(state.top, CARDS - 1):
        state.deck[place] = state.deck[place + 1]
    state.deck[CARDS - 1] = card
    state.buried += 1


@compiled
def flutter(state: State, card: int, log: Log) -> None:
    """The butterflies' card passes: first to the mover, then from it."""
    both, giving = only(state.player) | only(state.visited), state.phase == g.GIVING
    seen_by = EVERYBODY if state.opened & both or state.players == 2 else both
    giver, taker = (state.player, state.visited) if giving else (state.visited, state.player)
    knowledge.pass_card(state, giver, taker, card, seen_by)
    kind = g.GAVE if giving else g.STOLE
    emit_to(log, seen_by, kind, state.visited, only(card), 0, 0)
    if seen_by != EVERYBODY:
        emit_to(log, ~seen_by, kind, state.visited, 0, 0, 0)
    state.phase = g.PLAY if giving else g.GIVING


@compiled
def name_opponent(state: State, effect: int, seat: int, log: Log) -> None:
    if effect == g.BRIDGE:
        state.shelves[state.player] &= ~state.acting
        state.shelves[seat] |= state.acting
        emit(log, g.BRIDGED, seat, state.acting, 0, 0)
    elif effect == g.PHOENIX:
        state.opened |= only(seat)
        knowledge.show_hand(state, seat)
        emit(log, g.OPENED, seat, state.hands[seat], 0, 0)
    else:
        state.phase, state.visited = g.TAKING, seat
        if not has(state.opened, seat):
            flutter(state, nth(state.hands[seat], chance(state, state.hand_sizes[seat], log)), log)


@compiled
def name_card(state: State, effect: int, card: int, log: Log) -> None:
    if effect == g.BOAR:
        owner = owner_of(state, state.gardens, only(card))
        state.gardens[owner] &= ~only(card)
        state.shelves[owner] |= only(card)
        emit(log, g.UPROOTED, owner, only(card), 0, 0)
        return
    owner, cards = owner_of(state, state.shelves, only(card)), fetched_by(state, effect, state.acting, card)
    state.shelves[owner] &= ~cards
    if effect == g.POETRY_RIBBON:  # a seat recalls its own actions, also those that come to the same
        emit_to(log, only(owner), g.CHOSE, owner, only(card), 0, 0)
    if effect == g.CURTAIN:
        bury(state, card)
    else:
        knowledge.enter_openly(state, state.player, cards)
    emit(log, g.BURIED if effect == g.CURTAIN else g.FETCHED, owner, cards, 0, 0)


@compiled
def choose(state: State, action: int, log: Log) -> None:
    """Carry out the choice that the phase waits for."""
    effect = state.phase
    if effect == g.TAKING or effect == g.GIVING:
        flutter(state, action, log)
    else:
        state.phase = g.PLAY
        if action < CARDS:
            name_card(state, effect, action, log)
        else:
            name_opponent(state, effect, named_by(state, action), log)
    if state.phase == g.PLAY:
        state.acting, state.visited = 0, NOBODY


@compiled
def shelve(state: State, card: int, log: Log) -> None:
    seat, effect, spent = state.player, g.EFFECT_OF[card], has(state.spent, card)
    knowledge.leave_hand(state, seat, card)
    state.shelves[seat] |= only(card)
    emit(log, g.SHELVED, seat, only(card), 0, 0)
    if effect == g.NO_EFFECT:
        return
    state.spent |= only(card)
    actions = choices_for(state, effect, only(card))
    if spent:
        emit(log, g.IDLED, seat, only(card), 0, g.SPENT)
    elif effect == g.RAIN_MAN:
        state.shelves[seat] &= ~only(card)
        plant(state, seat, only(card), g.BY_EFFECT, log)
    elif effect == g.SAKE_CUP and state.top < CARDS:
        draw(state, log)
    elif effect == g.DEER and fullest_shelves(state):
        shuffle_in(state, fullest_shelves(state), log)
    elif actions:
        state.phase, state.acting = effect, only(card)
        if first(actions) >= CARDS and not rest(actions):  # there is no opponent to choose
            choose(state, first(actions), log)
    else:
        emit(log, g.IDLED, seat, only(card), 0, g.NO_TARGET)
