"""A decision's afterstates, row by row."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import FIRST_CODE, GAIN_CAP
from hanafuda_env.engine.bits import MONTHS, either, first, month_of, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.simd import load, store
from hanafuda_env.engine.state import unseen
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.koikoi.afterstates.codebook import CODEBOOK, COLUMN, WIDTH
from hanafuda_env.games.koikoi.afterstates.lanes import ROWS_AT_ONCE
from hanafuda_env.games.koikoi.afterstates.places import (
    Cards,
    after_capture,
    counted_as_plains,
    signs_of,
    write_month,
    write_yaku_progress,
)
from hanafuda_env.games.koikoi.afterstates.stakes import write_stakes, write_standing
from hanafuda_env.games.koikoi.afterstates.threats import needs_of, write_threats
from hanafuda_env.games.koikoi.scoring import (
    complete_yaku,
    lucky_points,
    round_month,
    seat_stop_points,
    yaku_total,
)
from hanafuda_env.games.koikoi.state import DECIDE, KOIKOI, LUCKY, PLAY, STATE, STOP, opponent

CARDS_BY_ROW = np.dtype([(name, np.int64, (CODEBOOK.most_rows,)) for name in ("hand", "field", "won")])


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
def write_progress(
    state: State, rules: CompiledRules, before: Any, after: Any, start: int, gains: int, out: Array
) -> None:
    """The yaku and the threats of ROWS_AT_ONCE rows. `gains` is all the cards that any of them captures."""
    hand, field = load(after.hand, start, ROWS_AT_ONCE), load(after.field, start, ROWS_AT_ONCE)
    won, month = load(after.won, start, ROWS_AT_ONCE), round_month(state)
    cards = Cards(hand, field, won, before.lost, before.unseen)
    write_yaku_progress(cards, counted_as_plains(rules), out[start:])
    needs = needs_of(rules, won, before.won | gains, month)
    opponent_needs = needs_of(rules, hand & 0 | before.lost, before.lost, month)
    write_threats(state, cards, needs, opponent_needs, out[start:])


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
    """A play that leads to a pick has a row for each card that it could take.

    Each row starts as a copy of the position's own, and only what the move can change is written again.
    """
    seat, calls_koikoi = state.player, state.phase == DECIDE
    if calls_koikoi or state.phase == LUCKY:
        write_stop(state, rules, out[0])
    if state.phase == LUCKY:
        return 1
    won, lost = state.captures[seat], state.captures[opponent(seat)]
    before = Cards(state.hands[seat], state.field, won, lost, unseen(state, seat))
    month, calls = round_month(state), state.calls[seat] + calls_koikoi
    total_before = yaku_total(rules, won, calls, month)

    rows = first_row = int(calls_koikoi)
    signs = signs_of(state)
    for each_month in range(MONTHS):
        write_month(before, signs, each_month, out[rows])
    write_standing(state, rules, out[rows])
    write_stakes(state, rules, total_before, calls_koikoi, out[rows])
    unchanged, by_row, gains = load(out[rows], 0, WIDTH), blank(CARDS_BY_ROW), 0

    is_play, pending, picked = state.phase == PLAY, state.pending, 0
    actions = only(KOIKOI) if calls_koikoi else interface.legal(state, rules)
    while actions:  # a play with two cards to pick from stays for a second turn of the loop
        action = first(actions)
        left = either(is_play, matches(before.field, action), only(action)) & ~picked
        picked = either(needs_pick(left), left ^ rest(left), 0)
        taken, actions = either(picked != 0, picked, left), either(picked != 0, actions, rest(actions))
        row, after = out[rows], before
        store(row, 0, unchanged)
        row[COLUMN.action] = action
        if not calls_koikoi:
            after = after_capture(before, either(is_play, action, pending), taken)
            write_month(after, signs, month_of(action), row)
        by_row.hand[rows], by_row.field[rows], by_row.won[rows] = after.hand, after.field, after.won
        gains |= after.won
        rows += 1
    for start in range(first_row, rows, ROWS_AT_ONCE):
        write_progress(state, rules, before, by_row, start, gains, out)
    if complete_yaku(rules, gains, month):
        for index in range(first_row, rows):
            total = yaku_total(rules, by_row.won[index], calls, month)
            if total != total_before:
                write_stakes(state, rules, total, calls_koikoi, out[index])
    return rows
