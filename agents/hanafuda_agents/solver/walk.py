"""The compiled walk through a round's public tree, by the engine's own `legal` and `step`.

A public position is what both seats have seen. The walk lets the mover play, and the stock turn, any card
that is still hidden. Where the mover has a choice, each hand that it may hold is an information set.
Seat 0 deals.
"""

import numpy as np

from hanafuda_agents.search.hands import count_hands, first_hand, hand_number, next_hand
from hanafuda_agents.solver.size import MAX_HAND_SIZE
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import CARDS, count, first, has, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, Log, State, compiled, inlined, kernel
from hanafuda_env.engine.state import PLAYING

MAX_TURNS = 2 * MAX_HAND_SIZE
MAX_ACTIONS = 4 * MAX_TURNS  # a play, two picks and a call
NONE = -1

# A public position in which the mover has a choice, by the way that leads to it.
CHOICE = np.dtype(
    [
        ("opening", np.int32),  # the number of the dealt field
        ("first_set", np.int32),  # its information sets follow in the order of `hand_number`
        ("first_sequence", np.int32),  # each set has one sequence for each legal action, in their order
        ("seat", np.uint8),
        ("length", np.uint8),  # of `actions`
        ("turns", np.uint8),  # the length of `turned`
        ("actions", np.uint8, (MAX_ACTIONS,)),
        ("turned", np.uint8, (MAX_TURNS,)),
    ],
    align=True,
)

# The walk's stack has one frame, and one state, for each action so far.
FRAME = np.dtype(
    [
        ("hidden", np.int64),  # the cards of both hands and the stock
        ("chance", np.float64),  # of any one pair of hands, with the field and the turned cards
        ("action", np.int64),  # the one being followed
        ("actions_left", np.int64),
        ("tops_left", np.int64),  # the cards still to be tried on top of the stock, for that action
        ("last_choice", np.int64, (2,)),  # the depth of each seat's latest choice
        ("first_sequence", np.int64),
        ("width", np.int64),  # how many legal actions each hand has
    ]
)

# Where the walk stands, and how much of its buffers it has filled.
CURSOR = np.dtype(
    [
        ("opening", np.int64),
        ("depth", np.int64),
        ("sets", np.int64, (2,)),  # of the whole tree, by seat
        ("sequences", np.int64, (2,)),
        ("buffered_sets", np.int64, (2,)),
        ("buffered_choices", np.int64),
        ("buffered_payoffs", np.int64),
    ]
)


@inlined
def step_publicly(state: State, rules: CompiledRules, hidden: int, action: int, log: Log) -> None:
    """The rules ask of a hand only whether it has the played card, and whether it is empty after that."""
    keeps_cards = state.hand_sizes[state.player] > has(hidden, action)
    state.hands[state.player] = hidden if keeps_cards else hidden & only(action)
    match.play(state, rules, action, log)


@compiled
def legal_with(state: State, rules: CompiledRules, hand: int) -> int:
    state.hands[state.player] = hand
    return interface.legal(state, rules)


@compiled
def last_sequence(
    states: Array, rules: CompiledRules, frames: Array, depth: int, seat: int, hand: int
) -> int:
    """The sequence that a seat has played, if it holds `hand` at `depth`. Sequence 0 is the empty one."""
    chosen_at = frames[depth].last_choice[seat]
    if chosen_at == NONE:
        return 0
    frame, state = frames[chosen_at], states[chosen_at]
    hand |= states[depth].played[seat] & ~state.played[seat]
    lower_actions = legal_with(state, rules, hand) & (only(frame.action) - 1)
    return frame.first_sequence + hand_number(frame.hidden, hand) * frame.width + count(lower_actions)


@compiled
def latest_choice(frames: Array, depth: int) -> int:
    """The depth of either seat's, or of the deal. The ends after one action there share their sequences."""
    return max(frames[depth].last_choice[0], frames[depth].last_choice[1], 0)


@compiled
def add_choice(
    states: Array,
    rules: CompiledRules,
    frames: Array,
    cursor: State,
    choices: Array,
    sets: tuple[Array, Array],
) -> None:
    depth, (parents, widths) = cursor.depth, sets
    frame, state, choice = frames[depth], states[depth], choices[cursor.buffered_choices]
    seat, size = state.player, state.hand_sizes[state.player]
    cursor.buffered_choices += 1
    choice.opening, choice.seat = cursor.opening, seat
    choice.first_set, choice.first_sequence = cursor.sets[seat], cursor.sequences[seat]
    choice.length, choice.turns = depth, state.top - states[0].top
    for earlier in range(depth):
        choice.actions[earlier] = frames[earlier].action
    for turn in range(choice.turns):
        choice.turned[turn] = state.deck[states[0].top + turn]

    hands, hand = count_hands(frame.hidden, size), first_hand(frame.hidden, size)
    for place in range(cursor.buffered_sets[seat], cursor.buffered_sets[seat] + hands):
        parents[seat, place] = last_sequence(states, rules, frames, depth, seat, hand)
        widths[seat, place] = frame.width
        hand = next_hand(frame.hidden, hand)
    frame.last_choice[seat], frame.first_sequence = depth, cursor.sequences[seat]
    cursor.buffered_sets[seat] += hands
    cursor.sets[seat] += hands
    cursor.sequences[seat] += hands * frame.width


@inlined
def add_end(states: Array, frames: Array, depth: int, sums: Array) -> None:
    """Add the dealer's payoff for each pair of hands that fits, by their numbers at the latest choice."""
    end, hidden = states[depth], frames[depth].hidden
    payoff = frames[depth].chance * match.reward(end, 0, True)
    if payoff == 0:
        return
    chosen_at = latest_choice(frames, depth)
    pool, then = frames[chosen_at].hidden, states[chosen_at]
    one = first_hand(hidden, end.hand_sizes[0])
    for _ in range(count_hands(hidden, end.hand_sizes[0])):
        row, others = hand_number(pool, one | end.played[0] & ~then.played[0]), hidden & ~one
        two = first_hand(others, end.hand_sizes[1])
        for _ in range(count_hands(others, end.hand_sizes[1])):
            sums[chosen_at, row, hand_number(pool, two | end.played[1] & ~then.played[1])] += payoff
            two = next_hand(others, two)
        one = next_hand(hidden, one)


@compiled
def move_sums(
    states: Array, rules: CompiledRules, frames: Array, cursor: State, sums: Array, out: tuple[Array, Array]
) -> None:
    """Move what `add_end` has summed for the action just followed to the payoffs, by pair of sequences."""
    depth, (sequences, payoffs) = cursor.depth, out
    pool, sizes = frames[depth].hidden, states[depth].hand_sizes
    one = first_hand(pool, sizes[0])
    for row in range(count_hands(pool, sizes[0])):
        two = first_hand(pool, sizes[1])
        for column in range(count_hands(pool, sizes[1])):
            if sums[depth, row, column] != 0:
                place = cursor.buffered_payoffs
                sequences[0, place] = last_sequence(states, rules, frames, depth, 0, one)
                sequences[1, place] = last_sequence(states, rules, frames, depth, 1, two)
                payoffs[place], sums[depth, row, column] = sums[depth, row, column], 0
                cursor.buffered_payoffs += 1
            two = next_hand(pool, two)
        one = next_hand(pool, one)


@inlined
def descend(states: Array, rules: CompiledRules, frames: Array, depth: int) -> None:
    """Fill the next depth: by the action being followed, with the next card to try on top of the stock."""
    frame, below = frames[depth], frames[depth + 1]
    states[depth + 1] = states[depth]
    state, top, card = states[depth + 1], states[depth].top, first(frame.tops_left)
    stock_size = CARDS - state.buried - top
    if stock_size:
        state.deck[top] = card
    step_publicly(state, rules, frame.hidden, frame.action, None)
    was_turned = state.top > top
    frame.tops_left = rest(frame.tops_left) if was_turned else 0
    below.hidden = frame.hidden & ~only(frame.action) & ~(only(card) if was_turned else 0)
    below.chance = frame.chance / stock_size if was_turned else frame.chance
    below.last_choice[0], below.last_choice[1] = frame.last_choice[0], frame.last_choice[1]
    below.action = NONE


@kernel
def walk(
    states: Array,
    rules: Array,
    frames: Array,
    cursors: Array,
    sums: Array,
    choices: Array,
    sets: tuple[Array, Array],
    payoffs: tuple[Array, Array],
    enough: int,
) -> None:
    """Walk on, until the depth is below 0 or a buffer has `enough` entries. Each needs room beyond that.

    `sums` is [depth, hands, hands]. `sets` are the parent sequences and the widths, both [2, room].
    `payoffs` are the sequences [2, room] and the dealer's payoffs [room].
    """
    cursor = cursors[0]
    while cursor.depth >= 0:
        depth = cursor.depth
        frame, state = frames[depth], states[depth]
        if frame.tops_left:
            descend(states, rules[0], frames, depth)
            if states[depth + 1].status == PLAYING:
                cursor.depth += 1
            else:
                add_end(states, frames, depth + 1, sums)
            continue
        if cursor.buffered_sets[0] + cursor.buffered_sets[1] + cursor.buffered_payoffs >= enough:
            return
        if frame.action == NONE:
            any_hand = first_hand(frame.hidden, state.hand_sizes[state.player])
            frame.width = count(legal_with(state, rules[0], any_hand))
            frame.actions_left = legal_with(state, rules[0], frame.hidden)
            if frame.width > 1:
                add_choice(states, rules[0], frames, cursor, choices, sets)
        elif latest_choice(frames, depth) == depth:
            move_sums(states, rules[0], frames, cursor, sums, payoffs)
        if frame.actions_left:
            frame.action, frame.actions_left = first(frame.actions_left), rest(frame.actions_left)
            # With no card hidden, any one will do for the single try.
            frame.tops_left = frame.hidden & ~only(frame.action) or 1
        else:
            cursor.depth -= 1
