"""The course of a match in any game: dealing, stepping from round to round, and rewards."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, has, only
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled, inlined
from hanafuda_env.engine.rng import shuffle, stream
from hanafuda_env.engine.state import MATCH_OVER, NOBODY, PLAYING, ROUND_OVER, seat_count, side_count, side_of

# A seed's streams: one for the first dealer, one for the seed of the next match, then one a round.
DEALER_STREAM, NEXT_MATCH_STREAM, FIRST_ROUND_STREAM = range(3)


@compiled
def begin_match(state: State, rules: CompiledRules, seed: Any, dealer: int, log: Log) -> None:
    """Bring a state whose `players` and `rounds` are set to just before the first deal."""
    state.seed = seed
    state.rng = stream(seed, DEALER_STREAM)
    state.round = -1
    state.next_dealer = dealer
    for seat in range(seat_count(state)):
        state.gains[seat] = 0
    interface.begin(state, rules, log)


@compiled
def open_round(state: State) -> None:
    state.round += 1
    state.rng = stream(state.seed, FIRST_ROUND_STREAM + state.round)
    state.status = PLAYING
    state.dealer = state.next_dealer
    for seat in range(seat_count(state)):
        state.opening_scores[seat] = state.scores[seat]


@inlined
def shuffle_deck(state: State, rules: CompiledRules) -> None:
    shuffle(state, state.deck[: interface.sort_deck(state, rules)], 0)


@compiled
def deal_round(state: State, rules: CompiledRules, log: Log) -> None:
    open_round(state)
    while True:
        shuffle_deck(state, rules)
        if interface.deal(state, rules, log):
            return


@compiled
def new_match(state: State, rules: CompiledRules, seed: Any) -> None:
    begin_match(state, rules, seed, NOBODY, None)
    deal_round(state, rules, None)


@compiled
def next_match(state: State, rules: CompiledRules) -> None:
    new_match(state, rules, stream(state.seed, NEXT_MATCH_STREAM))


@compiled
def play(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    """Carry out a legal action, without dealing the next round."""
    interface.step(state, rules, action, log)
    if state.status != PLAYING:
        state.player = NOBODY
        for seat in range(seat_count(state)):
            state.gains[seat] = state.scores[seat] - state.opening_scores[seat]
        if state.status == ROUND_OVER and state.round + 1 == state.rounds:
            state.status = MATCH_OVER


@inlined
def advance(state: State, rules: CompiledRules, action: int) -> bool:
    """Carry out a legal action and deal the next round if one is due. True if a round ended."""
    play(state, rules, action, None)
    ended = state.status != PLAYING
    if state.status == ROUND_OVER:
        deal_round(state, rules, None)
    return ended


@compiled
def is_legal(state: State, rules: CompiledRules, action: int) -> bool:
    return 0 <= action < 63 and has(interface.legal(state, rules), action)


@compiled
def leaders(state: State) -> int:
    """The set of sides with the highest score."""
    leading = 0
    best = state.scores[0]
    for side in range(side_count(state)):
        if state.scores[side] > best:
            best, leading = state.scores[side], 0
        if state.scores[side] == best:
            leading |= only(side)
    return leading


@compiled
def reward(state: State, seat: int, for_win: bool) -> Any:
    """What a seat is paid for the step that has just ended a round."""
    others = state.sides - 1
    if not for_win:
        total = 0
        for other in range(side_count(state)):
            total += state.gains[other]
        return state.gains[seat] - (total - state.gains[seat]) / others
    if state.status == PLAYING:
        return 0.0
    winners = leaders(state)
    if has(winners, side_of(state, seat)):
        return (state.sides - count(winners)) / (count(winners) * others)
    return -1.0 / others
