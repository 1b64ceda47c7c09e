"""A decision's afterstates, row by row."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import GAIN_CAP
from hanafuda_env.engine.bits import MONTHS, first, month_of, only, rest
from hanafuda_env.engine.jit import Array, Rules, State, compiled
from hanafuda_env.engine.state import unseen
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.afterstates.codebook import COLUMN, WIDTH
from hanafuda_env.games.koikoi.afterstates.places import (
    Cards,
    after_capture,
    counted_as_plains,
    write_month,
    write_sets,
)
from hanafuda_env.games.koikoi.afterstates.race import write_race, write_standing
from hanafuda_env.games.koikoi.afterstates.threats import needs_of, write_threats
from hanafuda_env.games.koikoi.scoring import lucky_points, round_month, stop_points
from hanafuda_env.games.koikoi.state import STATE, opponent


@compiled
def write_present(state: State, rules: Rules, cards: Any, row: Array) -> None:
    """The codes that a move leaves alone, but for those of its own month."""
    for month in range(MONTHS):
        write_month(state, cards, month, row)
    write_standing(state, rules, row)


@compiled
def write_stop(state: State, rules: Rules, row: Array) -> None:
    """The round's outcome is certain, so the codes are left at 0."""
    seat = state.player
    points = lucky_points(rules, state.hands[seat])
    if state.phase == k.DECIDE:
        calls, others = state.calls[seat], state.calls[opponent(seat)]
        points = stop_points(rules, state.totals[seat], calls, others, seat, None)
    write_standing(state, rules, row)
    row[COLUMN.action], row[COLUMN.gain] = k.STOP, min(points * (1 + rules.loser_pays), GAIN_CAP)
    for column in range(COLUMN.january, len(row)):
        row[column] = 0


@compiled
def write_move(
    state: State, rules: Rules, cards: Any, action: int, plains: int, threat: Any, row: Array
) -> None:
    row[COLUMN.action] = action
    if action != k.KOIKOI:
        write_month(state, cards, month_of(action), row)
    write_sets(cards, plains, row)
    write_threats(state, cards, needs_of(rules, cards.own, round_month(state)), threat, row)
    write_race(state, rules, cards.own, action == k.KOIKOI, row)


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: Rules, out: Array) -> int:
    """A play that leads to a pick has a row for each card that it could take."""
    seat = state.player
    if state.phase == k.DECIDE or state.phase == k.LUCKY:
        write_stop(state, rules, out[0])
    if state.phase == k.LUCKY:
        return 1
    now = Cards(
        state.hands[seat],
        state.field,
        state.captures[seat],
        state.captures[opponent(seat)],
        unseen(state, seat),
    )
    plains, threat = counted_as_plains(rules), needs_of(rules, now.lost, round_month(state))
    if state.phase == k.DECIDE:
        write_present(state, rules, now, out[1])
        write_move(state, rules, now, k.KOIKOI, plains, threat, out[1])
        return 2
    write_present(state, rules, now, out[0])
    rows, actions = 0, interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        moved = action if state.phase == k.PLAY else state.pending
        left = matches(now.field, action) if state.phase == k.PLAY else only(action)
        picks = needs_pick(left)
        for _ in range(1 + picks):
            taken = only(first(left)) if picks else left
            left &= ~taken
            if rows:
                for column in range(WIDTH):
                    out[rows, column] = out[rows - 1, column]
                write_month(state, now, month_of(int(out[rows, COLUMN.action])), out[rows])
            write_move(state, rules, after_capture(now, moved, taken), action, plains, threat, out[rows])
            rows += 1
    return rows
