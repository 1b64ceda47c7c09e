"""Histories: a round's events as each seat saw them, as the tokens of observation version 2.

`histories` is [N, seats, 1 + length]. A seat's line has its number of tokens, then those, then zeros.
`has_tokens` is the set of the kinds of event that are kept.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine import match
from hanafuda_env.engine.bits import CARDS, first, has, rest
from hanafuda_env.engine.jit import Array, CompiledRules, Log, State, compiled, inlined, kernel
from hanafuda_env.engine.log import LOG
from hanafuda_env.engine.memory import blank, copy_of
from hanafuda_env.engine.state import NOBODY, ROUND_OVER

TOKEN = np.uint16
# A token is KIND * kind + ACTOR * actor + OPENS * (1 if it is its event's first) + subject.
KIND, ACTOR, OPENS = 1024, 128, 64
NO_ACTOR = KIND // ACTOR - 1
NO_CARDS = CARDS  # as a subject; those above it are an event's name, from 1
LAST_NAME = OPENS - 1 - NO_CARDS


@inlined
def _append(line: Array, token: int) -> None:
    """A full line forgets its oldest token."""
    if line[0] == len(line) - 1:
        for place in range(1, len(line) - 1):
            line[place] = line[place + 1]
    else:
        line[0] += 1
    line[line[0]] = token


@compiled
def add_events(events: Array, how_many: int, has_tokens: int, history: Array) -> None:
    """From rows of the engine's log, to each seat's line of one history."""
    seats = len(history)
    for row in range(how_many):
        kind, mover, name = events[row, 0], events[row, 1], events[row, 4]
        if not has(has_tokens, kind):
            continue
        for seat in range(seats):
            if not has(events[row, 5], seat):
                continue
            actor = NO_ACTOR if mover == NOBODY else mover - seat + (seats if mover < seat else 0)
            line, cards, start, opens = history[seat], events[row, 2], KIND * kind + ACTOR * actor, OPENS
            if name or not cards:
                _append(line, start + opens + NO_CARDS + min(name, LAST_NAME))
                opens = 0
            while cards:
                _append(line, start + opens + first(cards))
                cards, opens = rest(cards), 0


@compiled
def clear(history: Array) -> None:
    for seat in range(len(history)):
        line = history[seat]
        for place in range(line[0] + 1):
            line[place] = 0


@inlined
def open_log(log: Log) -> Log:
    log.written = log.fed = log.used = log.feeds_stock = 0
    return log


@kernel
def from_events(events: Array, has_tokens: int, histories: Array) -> None:
    add_events(events, len(events), has_tokens, histories[0])


@kernel
def add_actions(
    states: Array, rules: Array, rows: Array, actions: Array, has_tokens: int, histories: Array
) -> None:
    """Add what these legal actions would make happen within the round. The states stay as they are."""
    log = blank(LOG)
    for line in range(len(rows)):
        match.play(copy_of(states[rows[line]]), rules[0], actions[line], open_log(log))
        add_events(log.events, log.written, has_tokens, histories[rows[line]])


@compiled
def _deal(state: State, rules: CompiledRules, log: Log, has_tokens: int, history: Array) -> None:
    match.deal_round(state, rules, open_log(log))
    clear(history)
    add_events(log.events, log.written, has_tokens, history)


@kernel
def catch_up(
    states: Array,
    rules: Array,
    rows: Array,
    moves: Array,
    lengths: Array,
    followers: Array,  # [N] each match as it was when its history was last brought up to date
    followed: Array,  # [N] how many moves that was after; -1 to start from the match's seed
    has_tokens: int,
    histories: Array,
) -> None:
    """Play the moves since then again, with a log. So matches that nobody asks for a history pay nothing."""
    log = blank(LOG)
    for row in rows:
        state, history = followers[row], histories[row]
        if followed[row] < 0 or state.seed != states[row].seed:
            match.begin_match(state, rules[0], states[row].seed, NOBODY, None)
            _deal(state, rules[0], log, has_tokens, history)
            followed[row] = 0
        for move in range(followed[row], lengths[row]):
            action: Any = np.int64(moves[row, move])
            match.play(state, rules[0], action, open_log(log))
            if state.status == ROUND_OVER:
                _deal(state, rules[0], log, has_tokens, history)
            else:
                add_events(log.events, log.written, has_tokens, history)
        followed[row] = lengths[row]


@kernel
def write(histories: Array, rows: Array, seats: Array, observations: Array) -> None:
    """Fill the end of each observation. A finished match, whose mover is NOBODY, gives seat 0's."""
    length = histories.shape[2] - 1
    for line in range(len(rows)):
        tokens = histories[rows[line], max(seats[line], 0), 1:]
        out = observations[line, observations.shape[1] - length :]
        for place in range(length):
            out[place] = tokens[place]
