"""Kernels for one match. `states`, `rules` and `logs` are arrays of one record each."""

from typing import Any

from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import write_mask
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.engine.rng import stream

REFUSED = -1


@kernel
def begin(states: Array, rules: Array, seed: Any, dealer: int, logs: Array) -> int:
    """Returns how many events it wrote, as `deal` and `play` do."""
    log = logs[0]
    log.written = log.used = 0
    match.begin_match(states[0], rules[0], seed, dealer, log)
    return log.written


@kernel
def deal(states: Array, rules: Array, deck: Array, logs: Array) -> int:
    """Deal from `deck`, or from the seed if `deck` is empty. REFUSED if the rules would deal again.

    `deck` need not go on to the cards that are out of play.
    """
    state, log = states[0], logs[0]
    log.written = log.used = 0
    if len(deck) == 0:
        match.deal_round(state, rules[0], log)
    else:
        match.open_round(state)
        match.shuffle_deck(state, rules[0])  # so that later chance is as after the seed's own deal
        for place in range(len(deck)):
            state.deck[place] = deck[place]
        if not interface.deal(state, rules[0], log):
            return REFUSED
    return log.written


@kernel
def play(states: Array, rules: Array, action: int, logs: Array) -> tuple[int, int, int]:
    """Returns the number of events (REFUSED for an illegal action), the status and the mover."""
    state, log = states[0], logs[0]
    if not match.is_legal(state, rules[0], action):
        return REFUSED, state.status, state.player
    log.written = log.used = 0
    match.play(state, rules[0], action, log)
    return log.written, state.status, state.player


@kernel
def legal(states: Array, rules: Array) -> int:
    return interface.legal(states[0], rules[0])


@kernel
def observe(states: Array, rules: Array, seat: int, observation: Array, mask: Array) -> None:
    state = states[0]
    interface.observe(state, rules[0], seat, observation)
    write_mask(interface.legal(state, rules[0]) if seat == state.player else 0, mask)


@kernel
def conceal(states: Array, seat: int) -> None:
    interface.conceal(states[0], seat)


@kernel
def resample(states: Array, rules: Array, seat: int, seed: Any) -> None:
    states[0].rng = stream(seed, 0)
    interface.resample(states[0], rules[0], seat)


@kernel
def pay(states: Array, for_win: bool, rewards: Array) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = match.reward(states[0], seat, for_win)
