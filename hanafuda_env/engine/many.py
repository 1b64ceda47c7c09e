"""Kernels for many matches. Each works on the given `rows` of `states`.

Shapes: states [N], rules [1], rows and actions [R]. `moves` [N, capacity] and `lengths` [N] hold each
match's actions so far. The outputs have one line for each of `rows`.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import write_mask
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, kernel
from hanafuda_env.engine.rng import mix, pick, stream
from hanafuda_env.engine.state import CUT_OFF, PLAYING, seat_count


@kernel
def start(states: Array, rules: Array, rows: Array, seeds: Array) -> None:
    for line in range(len(rows)):
        match.new_match(states[rows[line]], rules[0], seeds[line])


@kernel
def resample(states: Array, rules: Array, seat: int, seed: Any) -> None:
    """Turn copies of a seat's concealed state into worlds that fit it."""
    for row in range(len(states)):
        states[row].rng = stream(seed, row)
        interface.resample(states[row], rules[0], seat)


@kernel
def write_masks(states: Array, rules: Array, masks: Array) -> None:
    for row in range(len(states)):
        write_mask(interface.legal(states[row], rules[0]), masks[row])


@kernel
def are_legal(states: Array, rules: Array, rows: Array, actions: Array, legal: Array) -> None:
    for line in range(len(rows)):
        legal[line] = match.is_legal(states[rows[line]], rules[0], actions[line])


@compiled
def _show(state: State, rules: CompiledRules, seat: int, observation: Array, mask: Array) -> None:
    interface.observe(state, rules, seat, observation)
    write_mask(interface.legal(state, rules) if seat == state.player else 0, mask)


@kernel
def step(
    states: Array,
    rules: Array,
    rows: Array,
    actions: Array,
    moves: Array,
    lengths: Array,
    for_win: bool,
    self_play: bool,
    out: tuple[Array, ...],
) -> None:
    """Play legal actions and fill `out`, a Step's arrays. `moves` must have room for one more each.

    Only with `self_play` does an ended match give way to the next, and is the mover's side written.
    """
    player, observation, mask, rewards, done, truncated, round_done, final_scores = out
    for line in range(len(rows)):
        row = rows[line]
        state = states[row]
        moves[row, lengths[row]] = actions[line]
        lengths[row] += 1
        ended = match.advance(state, rules[0], actions[line])
        over = state.status != PLAYING
        round_done[line], done[line], truncated[line] = ended, over, state.status == CUT_OFF
        for seat in range(seat_count(state)):
            rewards[line, seat] = match.reward(state, seat, for_win) if ended else 0.0
            final_scores[line, seat] = state.scores[seat] if over else 0
        if self_play:
            if over:
                match.next_match(state, rules[0])
                lengths[row] = 0
            _show(state, rules[0], state.player, observation[line], mask[line])
        player[line] = state.player


@kernel
def observe(states: Array, rules: Array, rows: Array, seats: Array, observation: Array, mask: Array) -> None:
    for line in range(len(rows)):
        _show(states[rows[line]], rules[0], seats[line], observation[line], mask[line])


@kernel
def observe_all(states: Array, rules: Array, out: Array) -> None:
    """Each mover's observation and what it cannot see; seat 0's where a match is over."""
    for row in range(len(states)):
        seat = max(states[row].player, 0)
        interface.observe(states[row], rules[0], seat, out[row])
        interface.observe_hidden(states[row], rules[0], seat, out[row])


@kernel
def sample(
    states: Array, rules: Array, rows: Array, seed: Any, draw: int, actions: Array, skipped: int = 0
) -> None:
    """A uniformly random legal action for each row; `draw` numbers the calls with one seed.

    A draw may be made in parts, each told how many lines came before it.
    """
    word = stream(seed, draw) + np.uint64(skipped)
    for line in range(len(rows)):
        actions[line] = pick(mix(word + np.uint64(line)), interface.legal(states[rows[line]], rules[0]))


@kernel
def play_out(states: Array, rules: Array, seed: Any, matches: int) -> int:
    """Play whole matches at random in `states[0]`, and return how many decisions they took."""
    state = states[0]
    word = stream(seed, 0)
    decisions = 0
    for number in range(matches):
        match.new_match(state, rules[0], stream(seed, number + 1))
        while state.status == PLAYING:
            action = pick(mix(word + np.uint64(decisions)), interface.legal(state, rules[0]))
            match.advance(state, rules[0], action)
            decisions += 1
    return decisions
