"""A decision's afterstates, row by row."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import FIRST_CODE, GAIN_CAP
from hanafuda_env.engine.bits import MONTHS, first, month_of, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.state import unseen
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.koikoi.afterstates.codebook import COLUMN, WIDTH
from hanafuda_env.games.koikoi.afterstates.places import (
    Cards,
    after_capture,
    counted_as_plains,
    write_month,
    write_yaku_progress,
)
from hanafuda_env.games.koikoi.afterstates.stakes import write_stakes, write_standing
from hanafuda_env.games.koikoi.afterstates.threats import needs_of, write_threats
from hanafuda_env.games.koikoi.scoring import lucky_points, round_month, seat_stop_points
from hanafuda_env.games.koikoi.state import DECIDE, KOIKOI, LUCKY, PLAY, STATE, STOP, opponent


@compiled
def write_stop(state: State, rules: CompiledRules, row: Array) -> None:
    """The round's outcome is certain, so the codes are left at 0."""
    seat = state.player
    points = lucky_points(rules, state.hands[seat])
    if state.phase == DECIDE:
        points = seat_stop_points(state, rules, seat, state.totals[seat], None)
    write_standing(state, rules, row)
    row[COLUMN.action], row[COLUMN.gain] = STOP, min(points * (1 + rules.loser_pays), GAIN_CAP)
    for column in range(FIRST_CODE, len(row)):
        row[column] = 0


@compiled
def write_before_move(state: State, rules: CompiledRules, cards: Any, row: Array) -> None:
    """The standing and the months. Of these a move changes only the month of its own card."""
    for month in range(MONTHS):
        write_month(state, cards, month, row)
    write_standing(state, rules, row)


@compiled
def write_move(
    state: State, rules: CompiledRules, after: Any, action: int, plains: int, opponent_needs: Any, row: Array
) -> None:
    """Finish a row that `write_before_move` began. `after` are the Cards as the action leaves them."""
    row[COLUMN.action] = action
    if action != KOIKOI:
        write_month(state, after, month_of(action), row)
    write_yaku_progress(after, plains, row)
    write_threats(state, after, needs_of(rules, after.won, round_month(state)), opponent_needs, row)
    write_stakes(state, rules, after.won, action == KOIKOI, row)


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
    """A play that leads to a pick has a row for each card that it could take."""
    seat = state.player
    if state.phase == DECIDE or state.phase == LUCKY:
        write_stop(state, rules, out[0])
    if state.phase == LUCKY:
        return 1
    won, lost = state.captures[seat], state.captures[opponent(seat)]
    before = Cards(state.hands[seat], state.field, won, lost, unseen(state, seat))
    plains, opponent_needs = counted_as_plains(rules), needs_of(rules, lost, round_month(state))
    if state.phase == DECIDE:
        write_before_move(state, rules, before, out[1])
        write_move(state, rules, before, KOIKOI, plains, opponent_needs, out[1])
        return 2
    write_before_move(state, rules, before, out[0])
    rows, actions = 0, interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        played = action if state.phase == PLAY else state.pending
        matching = matches(before.field, action) if state.phase == PLAY else only(action)
        must_pick = needs_pick(matching)
        for _ in range(1 + must_pick):
            taken = only(first(matching)) if must_pick else matching
            matching &= ~taken
            if rows:  # copying the last row and undoing its month is faster than writing all twelve
                for column in range(WIDTH):
                    out[rows, column] = out[rows - 1, column]
                write_month(state, before, month_of(int(out[rows, COLUMN.action])), out[rows])
            after = after_capture(before, played, taken)
            write_move(state, rules, after, action, plains, opponent_needs, out[rows])
            rows += 1
    return rows
