"""A decision's afterstates, row by row."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import FIRST_CODE
from hanafuda_env.engine.bits import (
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
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.engine.state import seat_after
from hanafuda_env.games.common.card_locations import COUNT_PATTERN_OF, arrangement_of, cards_in
from hanafuda_env.games.common.standing import standing_in_units, write_standing
from hanafuda_env.games.gardening.afterstates.codebook import (
    COLUMN,
    MONTH_PATTERNS,
    MOVE_DIGITS,
    OPPONENT_DIGITS,
    OWN_RANKS,
    REACH_DIGITS,
    SHELVES_DIGITS,
    STOCK_DIGITS,
    THEIR_RANKS,
    THEIR_TOOLS_DIGITS,
    THREATS_DIGITS,
    TOOLS_DIGITS,
    write_code,
)
from hanafuda_env.games.gardening.afterstates.places import (
    BURIED,
    GARDEN,
    HAND,
    OWN_CHANCES,
    SHELF,
    THEIR_CHANCES,
    THEIR_GARDEN,
    THEIR_HAND,
    THEIR_SHELF,
    UNSEEN,
    after_choice,
    after_planting,
    after_shelving,
    places_before_move,
)
from hanafuda_env.games.gardening.effects import named_by
from hanafuda_env.games.gardening.knowledge import mind_of
from hanafuda_env.games.gardening.planting import is_planting, plantable
from hanafuda_env.games.gardening.state import (
    BLUE_RIBBON,
    BOAR,
    BUTTERFLIES,
    CARDS_OF,
    CURTAIN,
    DEER,
    EFFECT_OF,
    END_TURN,
    FIRST_OPPONENT,
    GIVING,
    NO_EFFECT,
    OVER,
    PLANT,
    PLANTING,
    PLAY,
    POETRY_RIBBON,
    RED_RIBBON,
    STATE,
    TAKING,
)

ENDS_TURN = OVER  # as a move's kind; no move is made in that phase
OWN_WORST, THEIR_WORST = int(OWN_CHANCES.argmin()), int(THEIR_CHANCES.argmin())  # arrangements


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    return standing_in_units(state, seat, 1)


@inlined
def best_three(best: tuple[int, int, int], arrangement: int, chances: Array) -> tuple[int, int, int]:
    """Of the `best` arrangements so far and one more, the three with the highest chances, in order."""
    one, two, three = best
    if chances[arrangement] > chances[one]:
        return arrangement, one, two
    if chances[arrangement] > chances[two]:
        return one, arrangement, two
    return one, two, arrangement if chances[arrangement] > chances[three] else three


@compiled
def write_months(places: Any, row: Array) -> None:
    own_worst: Any = np.int64(OWN_WORST)
    their_worst: Any = np.int64(THEIR_WORST)
    own_best, their_best = (own_worst, own_worst, own_worst), (their_worst, their_worst, their_worst)
    for month in range(MONTHS):
        arrangement = arrangement_of(places, month)
        write_code(row, COLUMN.january + month, MONTH_PATTERNS[month, arrangement])
        own_best = best_three(own_best, arrangement, OWN_CHANCES)
        their_best = best_three(their_best, arrangement, THEIR_CHANCES)
    for rank in range(len(OWN_RANKS)):
        write_code(row, COLUMN.own_best + rank, COUNT_PATTERN_OF[own_best[rank]])
    for rank in range(len(THEIR_RANKS)):
        write_code(row, COLUMN.their_best + rank, COUNT_PATTERN_OF[their_best[rank]])


@inlined
def count_with(effect: int, cards: int) -> int:
    """How many of the cards have an effect."""
    return count(cards & CARDS_OF[effect])


@compiled
def write_tools_and_threats(places: Any, usable: int, turn_over: bool, row: Array) -> None:
    """`usable` are the hand cards whose effect will work when they are next shelved."""
    red, blue = count_with(RED_RIBBON, usable), count_with(BLUE_RIBBON, usable)
    poetry = count_with(POETRY_RIBBON, usable)
    tools = TOOLS_DIGITS.pack(
        red_ribbons=red,
        blue_ribbons=blue,
        poetry_ribbons=poetry,
        boar=count_with(BOAR, usable),
        curtain=count_with(CURTAIN, usable),
        butterflies=count_with(BUTTERFLIES, usable),
        deer=count_with(DEER, usable),
    )
    write_code(row, COLUMN.tools, tools)

    their_hand, unseen = cards_in(places, THEIR_HAND), cards_in(places, UNSEEN)
    red_or_poetry = CARDS_OF[RED_RIBBON] | CARDS_OF[POETRY_RIBBON]
    their_tools = THEIR_TOOLS_DIGITS.pack(
        red_or_poetry_ribbon=their_hand & red_or_poetry != 0,
        blue_ribbon=count_with(BLUE_RIBBON, their_hand) > 0,
        boar=count_with(BOAR, their_hand),
        unseen_blue_ribbons=count_with(BLUE_RIBBON, unseen),
        unseen_red_or_poetry_pairs=count(unseen & red_or_poetry) // 2,
    )
    write_code(row, COLUMN.their_tools, their_tools)

    hand, shelf, their_shelf = cards_in(places, HAND), cards_in(places, SHELF), cards_in(places, THEIR_SHELF)
    own = hand | cards_in(places, GARDEN)
    last_cards = months_with(own, 3) & ~own
    reach = REACH_DIGITS.pack(
        has_whole_month=has_whole_month(own),
        last_card_from_own_shelf=last_cards & shelf != 0 and red + poetry > 0,
        last_card_from_their_shelf=last_cards & their_shelf != 0 and blue > 0,
        rest_by_poetry_ribbon=has_whole_month(own | shelf) and poetry > 0,
        hand_size=count(hand),
        turn_over=turn_over,
    )
    write_code(row, COLUMN.reach, reach)

    theirs = their_hand | cards_in(places, THEIR_GARDEN)
    their_last_cards = months_with(theirs, 3) & ~theirs
    threats = THREATS_DIGITS.pack(
        on_their_shelf=their_last_cards & their_shelf != 0,
        on_own_shelf=their_last_cards & shelf != 0,
        in_hand=their_last_cards & hand != 0,
        unseen=count(their_last_cards & unseen),
        turn_over=turn_over,
    )
    write_code(row, COLUMN.threats, threats)


@compiled
def write_row(state: State, rules: CompiledRules, places: Any, action: int, kind: int, row: Array) -> None:
    """`places` are those after the action, and `kind` is the kind of move that it is."""
    seat, turn_over = state.player, action == END_TURN
    row[COLUMN.action] = action
    write_standing(interface.standing(state, rules, seat), row)
    if has_whole_month(cards_in(places, GARDEN)):  # the outcome is certain, so the codes are left at 0
        row[COLUMN.gain] = 1
        for column in range(FIRST_CODE, len(row)):
            row[column] = 0
        return
    hand, their_hand = cards_in(places, HAND), cards_in(places, THEIR_HAND)
    write_months(places, row)
    write_tools_and_threats(places, hand if turn_over else hand & ~state.spent, turn_over, row)
    write_code(row, COLUMN.move, MOVE_DIGITS.pack(kind=kind, hand_size=count(hand)))

    other = named_by(state, action) if action >= FIRST_OPPONENT else seat_after(state, seat, 1)
    opponent = OPPONENT_DIGITS.pack(
        hand_size=state.hand_sizes[other],
        known_cards=count(state.known[mind_of(state, seat), other] & their_hand),
        pairs_in_garden=count(state.gardens[other]) // 2,
        its_hand_open=has(state.opened, other),
        own_hand_open=has(state.opened, seat),
    )
    write_code(row, COLUMN.opponent, opponent)

    shelves = SHELVES_DIGITS.pack(
        own=count(cards_in(places, SHELF)), theirs=count(cards_in(places, THEIR_SHELF))
    )
    write_code(row, COLUMN.shelves, shelves)

    stock_size = count(cards_in(places, UNSEEN) | cards_in(places, BURIED) | their_hand)
    for steps in range(1, state.players):
        stock_size -= state.hand_sizes[seat_after(state, seat, steps)]
    stock_size += (kind == TAKING) - (
        kind == GIVING
    )  # `hand_sizes` are from before the butterflies' card passed
    write_code(row, COLUMN.stock, STOCK_DIGITS.pack(size=stock_size, turn_over=turn_over))


@compiled
def write_plantings(
    state: State, rules: CompiledRules, before: Any, action: int, out: Array, rows: int
) -> int:
    """Add a row for the chosen cards alone, and one for all the cards of each month that the action allows.

    `rows` have been written so far. Returns how many have been then.
    """
    garden = state.gardens[state.player]
    cards = plantable(state.hands[state.player], garden)
    if action != PLANT or state.chosen:
        chosen = state.chosen | (0 if action == PLANT else only(action))
        cards = chosen if action == PLANT else cards & month_mates(action)
        if chosen != cards and is_planting(chosen, garden):
            write_row(state, rules, after_planting(before, chosen), action, PLANTING, out[rows])
            rows += 1
    while cards:
        of_month = cards & month_mates(first(cards))
        write_row(state, rules, after_planting(before, of_month), action, PLANTING, out[rows])
        cards, rows = cards & ~of_month, rows + 1
    return rows


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
    before, rows, actions = places_before_move(state), 0, interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        if action == PLANT or state.phase == PLANTING:
            rows = write_plantings(state, rules, before, action, out, rows)
            continue
        after, kind = before, ENDS_TURN
        if state.phase != PLAY:
            after, kind = after_choice(state, before, state.phase, state.acting, action), state.phase
        elif action != END_TURN:
            after = after_shelving(state, before, action)
            kind = NO_EFFECT if has(state.spent, action) else EFFECT_OF[action]
        write_row(state, rules, after, action, kind, out[rows])
        rows += 1
    return rows
