"""Koi-Koi judgement for the bots: rating moves by their odds, and evaluating positions."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, count, first, has, month_mates, month_of, nth, only, rest
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.engine.memory import scratch
from hanafuda_env.engine.state import PLAYING, ROUND_OVER, unseen
from hanafuda_env.games.fishing import matches, needs_pick
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.odds import add_card_worths, any_among, rise_odds
from hanafuda_env.games.koikoi.scoring import round_month, stop_points, yaku_total
from hanafuda_env.games.koikoi.standing import if_round_goes_to, prospects
from hanafuda_env.games.koikoi.state import STATE, opponent

OPPONENT_TAKES = 0.8  # how often the opponent takes a card that it can
PASSES_A_CAPTURE = 0.1  # how often a player with a contested capture throws another card away instead
LATER = 0.75  # what a capture put off is worth, against one made now


@inlined
def best_and_sum(cards: int, month: int, worth: Array) -> tuple[float, float]:
    """Of some cards of one month: the highest worth, and the sum."""
    best = total = 0.0
    for card in range(4 * month, 4 * month + 4):
        value = worth[card] * has(cards, card)
        best = max(best, value)
        total += value
    return best, total


@inlined
def prize(field: int, month: int, worth: Array) -> float:
    """The worth of what one card takes of its month's field cards."""
    best, everything = best_and_sum(field, month, worth)
    return best if needs_pick(field) else everything


@inlined
def month_outlook(state: State, month: int, hand: int, field: int, hidden: int, worth: Array) -> float:
    """The net worth that the mover expects of one month's cards, as its own stock card is turned."""
    mates, hidden_count = count(hidden & month_mates(4 * month)), count(hidden)
    held, all_held = best_and_sum(hand, month, worth)
    mate = best_and_sum(hidden, month, worth)[1] / max(mates, 1)
    turns, replies = state.hand_sizes[state.player], state.hand_sizes[opponent(state.player)]
    later = LATER * (turns > 1) * (hand != 0)

    # With none on the field, the mover waits for an unseen one to come up, or pairs its own.
    waiting = later * (
        any_among(mates, turns, hidden_count) * (held + mate) + (mates == 0) * LATER * all_held
    )

    lying = prize(field, month, worth)
    drawn = any_among(mates, 1, hidden_count)
    lost = OPPONENT_TAKES * any_among(mates, replies + (replies > 0), hidden_count)
    not_drawn = (1 - lost) * later * (lying + held) - lost * (lying + mate)
    return drawn * (lying + mate) + (1 - drawn) * not_drawn if field else waiting


@compiled
def rate_cards(state: State, rules: Rules, out: Array) -> None:
    """A card's worth is what it adds to the mover's yaku plus what it denies the opponent's."""
    hand, hidden = state.hands[state.player], unseen(state, state.player)
    worth = scratch()
    for card in range(CARDS):
        worth[card] = 0.0
    for side in range(2):
        add_card_worths(state, rules, side, worth)
    actions = interface.legal(state, rules)
    while actions:
        card = first(actions)
        actions = rest(actions)
        if state.phase != k.PLAY:
            out[card] = worth[card]
            continue
        month, held, lying = month_of(card), hand & month_mates(card), matches(state.field, card)
        gain = worth[card] * (lying != 0) + prize(lying, month, worth)
        left = only(card) * (lying == 0)
        if needs_pick(lying):
            one, two = first(lying), first(rest(lying))
            left = only(two if worth[one] >= worth[two] else one)
        after = month_outlook(state, month, held & ~only(card), left, hidden, worth)
        out[card] = gain + after - month_outlook(state, month, held, lying, hidden, worth)


@compiled
def next_turn_rise(state: State, rules: Rules, seat: int) -> tuple[float, float]:
    """As the mover sees it: the chance that the field raises a seat's total next turn, and by how much."""
    mover = state.player
    hidden = unseen(state, mover)
    own = state.hands[mover] if seat == mover else 0
    looked_at = 1 if seat == mover else state.hand_sizes[seat] + 1
    replies = state.hand_sizes[opponent(mover)] + 1
    none, chances, expected = 1.0, 1e-9, 0.0
    field = state.field
    while field:
        lying = matches(field, first(field))
        candidates = (own | hidden) & month_mates(first(field))
        field &= ~lying
        in_hand, outs, best = False, 0, 0
        cards = candidates
        while cards:
            card = first(cards)
            cards = rest(cards)
            total = 0
            for choice in range(2 if needs_pick(lying) else 1):
                taken = only(nth(lying, choice)) if needs_pick(lying) else lying
                captures = state.captures[seat] | taken | only(card)
                total = max(total, yaku_total(rules, captures, state.calls[seat], round_month(state)))
            if total > state.totals[seat]:
                best = max(best, total - state.totals[seat])
                in_hand |= has(own, card)
                outs += has(hidden, card)
        chance = 1.0 if in_hand else any_among(outs, looked_at, count(hidden))
        if seat == mover and count(lying) != 2:  # the opponent moves first
            chance *= 1 - OPPONENT_TAKES * any_among(count(candidates & hidden), replies, count(hidden))
        none *= 1 - chance
        chances += chance
        expected += chance * best
    return 1 - none, expected / chances


@compiled
def if_total_rises(state: State, rules: Rules, winner: int, rise: float) -> float:
    """The mover's prospects if it calls koi-koi and `winner` later stops with a higher total."""
    seat, loser = state.player, opponent(winner)
    total = state.totals[winner] + max(1, int(rise + 0.5))
    calls, other_calls = state.calls[winner] + (winner == seat), state.calls[loser] + (loser == seat)
    points = stop_points(rules, total, calls, other_calls, winner, None)
    return if_round_goes_to(state, rules, seat, winner, float(points))


@compiled
def rate_calls(state: State, rules: Rules, out: Array) -> None:
    """A call starts a race, turn by turn, for the next rise; both choices are rated as match prospects."""
    seat, other = state.player, opponent(state.player)
    points = stop_points(rules, state.totals[seat], state.calls[seat], state.calls[other], seat, None)
    out[k.STOP] = if_round_goes_to(state, rules, seat, seat, float(points))
    still_open, value = 1.0, 0.0
    before = others_before = 0.0  # each seat's chance of a rise by its turn before
    for turn in range(k.TURNS - state.turn - 1):
        mover = seat if turn % 2 else other
        turns = turn // 2 + 1
        by_then, rise = rise_odds(state, rules, mover, turns)
        chance = (by_then - before) / (1 - before + 1e-9)
        before, others_before = others_before, by_then
        if turns == 1:
            visible, visible_rise = next_turn_rise(state, rules, mover)
            chance = visible + (1 - visible) * chance / 3
            rise = visible_rise if visible > chance / 2 else rise
        value += still_open * chance * if_total_rises(state, rules, mover, rise)
        still_open *= 1 - chance
    exhausted = if_round_goes_to(state, rules, seat, state.dealer, float(rules.exhausted_points))
    out[k.KOIKOI] = value + still_open * exhausted


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: Rules, out: Array) -> None:
    if state.phase == k.DECIDE:
        rate_calls(state, rules, out)
    elif state.phase == k.LUCKY:
        out[k.STOP] = 0.0
    else:
        rate_cards(state, rules, out)


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    """A player who throws a card away seldom holds a match for the field, unless nobody else can take it."""
    other = opponent(seat)
    hand = state.hands[other]
    elsewhere = ~(hand | state.field | state.captures[0] | state.captures[1])
    weight = 1.0
    passed = state.passed_over[other]
    while passed:
        month = month_mates(first(passed))
        passed &= ~month
        weight *= PASSES_A_CAPTURE if hand & month and elsewhere & month else 1.0
    return weight


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: Rules, seat: int) -> float:
    other = opponent(seat)
    if state.status != PLAYING:
        rounds_left = state.rounds - state.round - 1 if state.status == ROUND_OVER else 0
        lead = float(state.scores[seat] - state.scores[other])
        return prospects(rules, lead, rounds_left, 1.0 if state.next_dealer == seat else -1.0)
    # Mid-round: each side wins the round in proportion to its chance of a rise.
    weight = value = 0.0
    nobody = 1.0
    for side in range(2):
        chance, rise = rise_odds(state, rules, side, state.hand_sizes[side])
        total = state.totals[side] + int(rise + 0.5)
        points = stop_points(rules, total, state.calls[side], state.calls[opponent(side)], side, None)
        value += chance * if_round_goes_to(state, rules, seat, side, float(points))
        weight += chance
        nobody *= 1 - chance
    exhausted = if_round_goes_to(state, rules, seat, state.dealer, float(rules.exhausted_points))
    return nobody * exhausted + (1 - nobody) * value / (weight + 1e-9)
