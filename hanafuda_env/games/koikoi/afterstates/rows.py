"""A decision's afterstates, row by row."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import FIRST_CODE, GAIN_CAP
from hanafuda_env.engine.bits import MONTHS, first, month_of, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.simd import load, store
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
from hanafuda_env.games.koikoi.scoring import lucky_points, round_month, seat_stop_points, yaku_total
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


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
    """A play that leads to a pick has a row for each card that it could take.

    Each row starts as a copy of the one before, and only what the move can change is written again.
    """
    seat, calls_koikoi = state.player, state.phase == DECIDE
    if calls_koikoi or state.phase == LUCKY:
        write_stop(state, rules, out[0])
    if state.phase == LUCKY:
        return 1
    won, lost = state.captures[seat], state.captures[opponent(seat)]
    before = Cards(state.hands[seat], state.field, won, lost, unseen(state, seat))
    plains, month, calls = counted_as_plains(rules), round_month(state), state.calls[seat] + calls_koikoi
    needs_before, opponent_needs = needs_of(rules, won, month), needs_of(rules, lost, month)
    total_before, written_total = yaku_total(rules, won, calls, month), -1

    rows = first_row = int(calls_koikoi)
    for each_month in range(MONTHS):
        write_month(state, before, each_month, out[rows])
    write_standing(state, rules, out[rows])
    actions = only(KOIKOI) if calls_koikoi else interface.legal(state, rules)
    changed_column = changed_code = 0  # the month that the last row's move changed, and its code before
    while actions:
        action = first(actions)
        actions = rest(actions)
        played = action if state.phase == PLAY else state.pending
        matching = matches(before.field, action) if state.phase == PLAY else only(action)
        must_pick = needs_pick(matching)
        for _ in range(1 + must_pick):
            taken = only(first(matching)) if must_pick else matching
            matching &= ~taken
            row, after, needs, total = out[rows], before, needs_before, total_before
            if rows > first_row:
                store(row, 0, load(out[rows - 1], 0, WIDTH))
                row[changed_column] = changed_code
            if not calls_koikoi:
                after = after_capture(before, played, taken)
                changed_column = COLUMN.january + month_of(action)
                changed_code = row[changed_column]
                write_month(state, after, month_of(action), row)
            if after.won != won:
                needs, total = needs_of(rules, after.won, month), yaku_total(rules, after.won, calls, month)
            row[COLUMN.action] = action
            write_yaku_progress(after, plains, row)
            write_threats(state, after, needs, opponent_needs, row)
            if total != written_total:
                write_stakes(state, rules, total, calls_koikoi, row)
                written_total = total
            rows += 1
    return rows
