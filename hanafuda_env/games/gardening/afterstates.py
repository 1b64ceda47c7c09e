"""Gardening's afterstates, which are part of observation version 1. A released layout never changes."""

from typing import Any

import numpy as np

from hanafuda_env.cards import DECK
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, FIRST_CODE, GAIN
from hanafuda_env.engine.bits import (
    CARDS,
    MONTHS,
    count,
    first,
    has,
    has_whole_month,
    month_mates,
    months_with,
    only,
    rest,
)
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.engine.state import seat_after
from hanafuda_env.games.common import card_locations as p
from hanafuda_env.games.common.card_locations import cards_in
from hanafuda_env.games.common.standing import standing_in, write_standing
from hanafuda_env.games.gardening import foresight as f
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.effects import named_by
from hanafuda_env.games.gardening.knowledge import mind_of
from hanafuda_env.games.gardening.planting import is_planting, plantable
from hanafuda_env.games.gardening.state import CARDS_OF, STATE

MOST_IN_HAND, MOST_SHELVED, MOST_IN_STOCK = 9, 11, 39  # higher numbers share the last code
ENDED = g.OVER  # in place of an effect, for a move that ends the turn

_MERGED = [f.UNSEEN if place in (f.THEIR_HAND, f.BURIED) else place for place in range(p.PLACES)]
MONTH_CODES, _MONTH_SIZES = p.month_codes(_MERGED)
OWN_WORST, THEIR_WORST = int(f.OWN_ODDS.argmin()), int(f.THEIR_ODDS.argmin())

_COUNTS = "how many of its cards are in each place"
CODEBOOK = Codebook(
    CARDS - g.HAND_LIMIT - 1,  # the curtain's choices, with all other cards on the shelves
    *(
        Code(DECK[4 * month].month.lower(), size, "each card's place")
        for month, size in enumerate(_MONTH_SIZES)
    ),
    *(
        Code(f"own_{rank}", p.COUNTS, f"of the seat's {rank} month, {_COUNTS}")
        for rank in ("best", "second", "third")
    ),
    *(Code(f"their_{rank}", p.COUNTS, f"the same for the opponents' {rank}") for rank in ("best", "second")),
    Code("tools", 27 * 16, "the hand's ribbons by colour, and its boar, curtain, butterflies and deer"),
    Code("their_tools", 8 * 16, "the opponents' known ribbons and boar, and how many ribbons are unseen"),
    Code(
        "reach", 16 * 3 * 2, "the ways in which the seat can fetch a month's rest, and whether it may shelve"
    ),
    Code("threats", 24 * 2, "where the cards lie that the opponents are one short of"),
    Code("move", g.EFFECTS * (MOST_IN_HAND + 1), "the effect or the kind of move, and the hand's size"),
    Code("stock", 2 * (MOST_IN_STOCK + 1), "its size, and whether the turn is over"),
    Code("shelves", (MOST_SHELVED + 1) ** 2, "how many cards the seat's holds, and the others'"),
    Code(
        "opponent", 6 * 6 * 4 * 4, "the named or next opponent's hand, known cards and garden; the open hands"
    ),
)
COLUMN, FIRST_CODES = CODEBOOK.columns(), CODEBOOK.first_codes()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: Rules, seat: int) -> tuple[int, int, int]:
    return standing_in(state, seat, 1)


@inlined
def put(row: Array, column: int, pattern: Any) -> None:
    row[column] = FIRST_CODES[column] + pattern


@inlined
def ranked(best: tuple[int, int, int], pattern: int, odds: Array) -> tuple[int, int, int]:
    """The three patterns with the highest odds, of those and one more."""
    one, two, three = best
    if odds[pattern] > odds[one]:
        return pattern, one, two
    if odds[pattern] > odds[two]:
        return one, pattern, two
    return one, two, pattern if odds[pattern] > odds[three] else three


@compiled
def write_months(places: Any, row: Array) -> None:
    none: Any = np.int64(OWN_WORST)
    nobodys: Any = np.int64(THEIR_WORST)
    own, theirs = (none, none, none), (nobodys, nobodys, nobodys)
    for month in range(MONTHS):
        pattern = p.month_pattern(places, month)
        put(row, COLUMN.january + month, MONTH_CODES[month, pattern])
        own, theirs = ranked(own, pattern, f.OWN_ODDS), ranked(theirs, pattern, f.THEIR_ODDS)
    for rank in range(3):
        put(row, COLUMN.own_best + rank, p.COUNT_PATTERNS[own[rank]])
    for rank in range(2):
        put(row, COLUMN.their_best + rank, p.COUNT_PATTERNS[theirs[rank]])


@inlined
def holds(cards: int, effect: int, most: int) -> int:
    return min(count(cards & CARDS_OF[effect]), most)


@compiled
def write_tools(places: Any, usable: int, ended: bool, row: Array) -> None:
    """`usable` are the hand cards whose effect will work when they are next shelved."""
    red, blue, poetry = (
        holds(usable, g.RED_RIBBON, 2),
        holds(usable, g.BLUE_RIBBON, 2),
        holds(usable, g.POETRY_RIBBON, 2),
    )
    tools = (red * 3 + blue) * 3 + poetry
    for effect in (g.BOAR, g.CURTAIN, g.BUTTERFLIES, g.DEER):
        tools = tools * 2 + holds(usable, effect, 1)
    put(row, COLUMN.tools, tools)

    known, unseen = cards_in(places, f.THEIR_HAND), cards_in(places, f.UNSEEN)
    own_shelf = CARDS_OF[g.RED_RIBBON] | CARDS_OF[g.POETRY_RIBBON]
    tools = (known & own_shelf != 0) * 4 + holds(known, g.BLUE_RIBBON, 1) * 2 + holds(known, g.BOAR, 1)
    put(
        row,
        COLUMN.their_tools,
        (tools * 4 + holds(unseen, g.BLUE_RIBBON, 3)) * 4 + min(count(unseen & own_shelf) // 2, 3),
    )

    hand, shelf, their_shelf = (
        cards_in(places, f.HAND),
        cards_in(places, f.SHELF),
        cards_in(places, f.THEIR_SHELF),
    )
    own = hand | cards_in(places, f.GARDEN)
    short = months_with(own, 3) & ~own
    reach = has_whole_month(own) * 2 + (short & shelf != 0 and red + poetry > 0)
    reach = reach * 2 + (short & their_shelf != 0 and blue > 0)
    reach = reach * 2 + (has_whole_month(own | shelf) and poetry > 0)
    put(row, COLUMN.reach, (reach * 3 + min(max(count(hand) - g.HAND_LIMIT + 1, 0), 2)) * 2 + ended)

    theirs = known | cards_in(places, f.THEIR_GARDEN)
    short = months_with(theirs, 3) & ~theirs
    threats = (short & their_shelf != 0) * 4 + (short & shelf != 0) * 2 + (short & hand != 0)
    put(row, COLUMN.threats, (threats * 3 + min(count(short & unseen), 2)) * 2 + ended)


@compiled
def write_row(state: State, rules: Rules, places: Any, action: int, move: int, row: Array) -> None:
    seat, ended = state.player, action == g.END_TURN
    row[ACTION] = action
    write_standing(interface.standing(state, rules, seat), row)
    if has_whole_month(cards_in(places, f.GARDEN)):  # the outcome is certain, so the codes are left at 0
        row[GAIN] = 1
        for column in range(FIRST_CODE, len(row)):
            row[column] = 0
        return
    hand = cards_in(places, f.HAND)
    write_months(places, row)
    write_tools(places, hand if ended else hand & ~state.spent, ended, row)
    put(row, COLUMN.move, move * (MOST_IN_HAND + 1) + min(count(hand), MOST_IN_HAND))

    other = named_by(state, action) if action >= g.FIRST_OPPONENT else seat_after(state, seat, 1)
    known = count(state.known[mind_of(state, seat), other] & cards_in(places, f.THEIR_HAND))
    opponent = (state.hand_sizes[other] * 6 + known) * 4 + min(count(state.gardens[other]) // 2, 3)
    put(row, COLUMN.opponent, opponent * 4 + has(state.opened, other) * 2 + has(state.opened, seat))

    shelved, theirs = count(cards_in(places, f.SHELF)), count(cards_in(places, f.THEIR_SHELF))
    put(row, COLUMN.shelves, min(shelved, MOST_SHELVED) * (MOST_SHELVED + 1) + min(theirs, MOST_SHELVED))
    stock = count(cards_in(places, f.UNSEEN) | cards_in(places, f.BURIED) | cards_in(places, f.THEIR_HAND))
    for steps in range(1, state.players):
        stock -= state.hand_sizes[seat_after(state, seat, steps)]
    stock += (move == g.TAKING) - (move == g.GIVING)  # that hand's size is not yet changed
    put(row, COLUMN.stock, min(stock, MOST_IN_STOCK) * 2 + ended)


@compiled
def write_plantings(state: State, rules: Rules, now: Any, action: int, out: Array, rows: int) -> int:
    """A row for all of each month that the action may lead to, and one for the chosen cards alone."""
    garden = state.gardens[state.player]
    cards = plantable(state.hands[state.player], garden)
    if action != g.PLANT or state.chosen:
        chosen = state.chosen | (0 if action == g.PLANT else only(action))
        cards = chosen if action == g.PLANT else cards & month_mates(action)
        if chosen != cards and is_planting(chosen, garden):
            write_row(state, rules, f.after_planting(now, chosen), action, g.PLANTING, out[rows])
            rows += 1
    while cards:
        month = cards & month_mates(first(cards))
        write_row(state, rules, f.after_planting(now, month), action, g.PLANTING, out[rows])
        cards, rows = cards & ~month, rows + 1
    return rows


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: Rules, out: Array) -> int:
    now, rows, actions = f.present(state), 0, interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        if action == g.PLANT or state.phase == g.PLANTING:
            rows = write_plantings(state, rules, now, action, out, rows)
            continue
        after, move = now, ENDED
        if state.phase != g.PLAY:
            after, move = f.after_choice(state, now, state.phase, state.acting, action), state.phase
        elif action != g.END_TURN:
            after = f.after_shelving(state, now, action)
            move = g.NO_EFFECT if has(state.spent, action) else g.EFFECT_OF[action]
        write_row(state, rules, after, action, move, out[rows])
        rows += 1
    return rows
