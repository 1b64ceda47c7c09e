"""What one call of the engine reports, and the chance outcomes that it can be fed.

Playouts pass None for the log, which compiles all of this away.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import CARDS, only
from hanafuda_env.engine.jit import Log, State, compiled
from hanafuda_env.engine.rng import below
from hanafuda_env.engine.state import card_at

CAPACITY = 128  # events, and fed outcomes, in one call
EVERYBODY = -1  # as a set of seats

# Event kind 0 is a chance outcome, kept in `points` and seen by no seat. A game's own kinds count from 1.
CHANCE = 0
EVENT_COLUMNS = ("kind", "seat", "cards", "points", "name", "seen_by")

LOG = np.dtype(
    [
        ("events", np.int64, (CAPACITY, len(EVENT_COLUMNS))),
        ("written", np.int64),
        ("outcomes", np.int64, (CAPACITY,)),
        ("fed", np.int64),
        ("used", np.int64),
        # For a caller that leaves the stock in no order, and feeds each of its cards as an outcome.
        ("feeds_stock", np.int64),
        # What the first outcome that was not fed could have been: a number below a limit, or a card of a set.
        ("unfed_limit", np.int64),
        ("unfed_cards", np.int64),
    ],
    align=True,
)


@compiled
def emit_to(log: Log, seen_by: int, kind: int, seat: int, cards: int, points: int, name: int) -> None:
    if log is not None and log.written < CAPACITY:
        event = log.events[log.written]
        event[0], event[1], event[2] = kind, seat, cards
        event[3], event[4], event[5] = points, name, seen_by
        log.written += 1


@compiled
def emit(log: Log, kind: int, seat: int, cards: int, points: int, name: int) -> None:
    """Report something that everybody sees."""
    if log is not None:
        emit_to(log, EVERYBODY, kind, seat, cards, points, name)


@compiled
def chance(state: State, limit: int, log: Log) -> int:
    """A number below `limit`: the next fed outcome if it is one, else drawn."""
    outcome = below(state, limit)
    if log is not None:
        if log.used < log.fed and 0 <= log.outcomes[log.used] < limit:
            outcome = log.outcomes[log.used]
        if log.used == log.fed:
            log.unfed_limit = limit
        log.used += 1
        emit_to(log, 0, CHANCE, -1, 0, outcome, 0)
    return outcome


@compiled
def _raise_fed_card(state: State, log: Log) -> None:
    """Bring the next fed outcome to the top of the stock, unless only known cards are left there."""
    unknown = 0
    for place in range(state.top, CARDS - state.buried):
        unknown |= only(card_at(state, place))
        if log.used < log.fed and card_at(state, place) == log.outcomes[log.used]:
            state.deck[place], state.deck[state.top] = state.deck[state.top], state.deck[place]
    if log.used == log.fed:
        log.unfed_cards = unknown
    log.used += unknown != 0


@compiled
def take_top_card(state: State, log: Log) -> Any:
    """Every card that leaves the stock during play leaves it here."""
    if log is not None and log.feeds_stock:
        _raise_fed_card(state, log)
    state.top += 1
    return card_at(state, state.top - 1)
