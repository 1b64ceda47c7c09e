"""Go-Stop's afterstates, which are part of observation version 1 and so never change.

An afterstate is the position once a play, a pick or a bomb has made its capture, before the next stock card
shows and so before any ppeok; or once a shake, an empty turn or a go is counted. A stop ends the round, so
its row also states what it gains. fishing/afterstates has the codes for where the cards lie. Go-Stop adds the
junk, how near each seat is to a stop, and what would multiply that stop's payment.
"""

from typing import Any

from hanafuda_env.cards import from_bits
from hanafuda_env.core.layouts import Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, count, first, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.engine.state import seat_count
from hanafuda_env.games.common.card_locations import MONTH_SIZE, PLACE, cards_in, place_of
from hanafuda_env.games.common.digits import FLAG, Digits, above, between, up_to
from hanafuda_env.games.common.standing import standing_in_units
from hanafuda_env.games.fishing.afterstates.codes import (
    LIGHTS_CODE,
    kind_code,
    kind_pattern,
    lights_pattern,
    shared_codes,
    write_tempo_and_turn,
)
from hanafuda_env.games.fishing.afterstates.moves import (
    END_OF_ROUND,
    NEXT_TURN,
    STOCK_CARD,
    add_card_moves,
    add_move,
)
from hanafuda_env.games.fishing.afterstates.places import HAND, WON, captured_in_pairs
from hanafuda_env.games.fishing.afterstates.rows import supply_afterstates
from hanafuda_env.games.fishing.play import month_cards
from hanafuda_env.games.gostop.scoring import card_score, in_role
from hanafuda_env.games.gostop.state import (
    ANIMALS,
    CUP,
    DECLARE,
    DOUBLES,
    DOUBLING,
    EMPTY_TURN,
    GO,
    LEAD_UNIT,
    RIBBONS,
    STATE,
    STOP,
    turns_of,
)

MAX_ROWS = 26  # a bound on the moves of a hand of ten, with its picks and shakes

JUNK_DIGITS = Digits(won=up_to(15), by_rival=up_to(15), steals_due=up_to(2))
JUNK_AHEAD_DIGITS = Digits(won=up_to(15), in_hand=up_to(7), sake_cup=PLACE)

# A seat's *gap* is its card score less the one at which it next qualifies to stop.
LOWEST_GAP = -8
GAP = between(LOWEST_GAP, 3)
GAPS_DIGITS = Digits(own=GAP, best_opponent=GAP, own_turns_left=up_to(5))

# The *stakes* are what sets the price of the mover's stop, and the *threat* the same for its opponents.
STAKES_DIGITS = Digits(card_score=up_to(19), goes=up_to(4), doublings=up_to(3))
THREAT_DIGITS = Digits(card_score=up_to(19), goes=up_to(2), doublings=up_to(2), carry=above(1, 2, 4))
EXTRAS_DIGITS = Digits(
    empty_turns=up_to(4),
    own_ppeoks=up_to(2),
    opponent_ppeoks=up_to(2),
    own_stack=FLAG,
    opponent_stack=FLAG,
    side_payments=between(-1, 1),  # whether the mover has lost or gained by them
)

_SHARED = shared_codes(
    three_card_yaku={
        "godori": ["warbler", "cuckoo", "geese"],
        "poetry_ribbons": "poetry ribbons",
        "grass_ribbons": ["April ribbon", "May ribbon", "July ribbon"],
        "blue_ribbons": "blue ribbons",
    },
    is_possible=captured_in_pairs,
    special_plains=from_bits(DOUBLES),
)
CODEBOOK = Codebook(
    MAX_ROWS,
    *_SHARED.codes,
    LIGHTS_CODE,
    kind_code("animals"),
    kind_code("ribbons"),
    JUNK_DIGITS.code("junk", "its value for the seat and for the rival; steals that are due"),
    JUNK_AHEAD_DIGITS.code(
        "junk_ahead",
        "the seat's junk, that in its hand, and the sake cup's place",
    ),
    GAPS_DIGITS.code(
        "gaps",
        "card score beyond the next qualifying one, own and the others' best; turns left",
    ),
    STAKES_DIGITS.code("stakes", "the seat's card score, goes and doublings"),
    THREAT_DIGITS.code("threat", "the others' best card score, most goes and doublings; the carry"),
    EXTRAS_DIGITS.code(
        "extras",
        "empty turns; ppeoks, own and others'; whose stacks lie; side payments",
    ),
)
COLUMN = CODEBOOK.columns()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    return standing_in_units(state, seat, LEAD_UNIT)


@compiled
def list_moves(state: State, rules: CompiledRules, moves: Any) -> None:
    """Where one of a shake's cards must be played, the shake is a move for each of them."""
    actions = interface.legal(state, rules)
    add_card_moves(state, actions & ALL_CARDS, moves)
    actions &= ~ALL_CARDS
    while actions:
        action = first(actions)
        actions = rest(actions)
        month = month_cards(action, DECLARE) if action >= DECLARE else 0
        bombed = month if state.field & month else 0
        to_play = 0 if bombed or rules.shake_any_time else state.hands[state.player] & month
        if not to_play:
            next_step = END_OF_ROUND if action == STOP else NEXT_TURN if action == GO else STOCK_CARD
            add_move(moves, action, bombed, 0, next_step)
        while to_play:
            add_move(moves, action, 0, only(first(to_play)), STOCK_CARD)
            to_play = rest(to_play)


@inlined
def junk_value(rules: CompiledRules, cards: int) -> int:
    """With the sake cup counted as junk."""
    return in_role(rules, cards, True)[1]


@compiled
def write_patterns(
    state: State, rules: CompiledRules, places: Any, move: Any, rival: int, row: Array
) -> None:
    seat, won = state.player, cards_in(places, WON)
    turns_left = turns_of(state.players) - state.turn - 1
    write_tempo_and_turn(state, places, move, rival, turns_left, row)
    row[COLUMN.lights] = lights_pattern(places)
    row[COLUMN.animals] = kind_pattern(places, ANIMALS)
    row[COLUMN.ribbons] = kind_pattern(places, RIBBONS)

    junk = junk_value(rules, won)
    takes_whole_month, takes_own_stack = count(move.won) == MONTH_SIZE, move.won & state.stacks[seat] != 0
    row[COLUMN.junk] = JUNK_DIGITS.pack(
        won=junk,
        by_rival=junk_value(rules, state.captures[rival]),
        steals_due=state.steals + takes_whole_month + takes_own_stack,
    )
    row[COLUMN.junk_ahead] = JUNK_AHEAD_DIGITS.pack(
        won=junk, in_hand=junk_value(rules, cards_in(places, HAND)), sake_cup=place_of(places, CUP)
    )

    # The opponents are taken as one, with the highest of each of their numbers.
    their_gap = LOWEST_GAP
    their_score = their_goes = their_doublings = their_ppeoks = their_stacks = 0
    for other in range(seat_count(state)):
        if other != seat:
            their_gap = max(their_gap, state.points[other] - state.needs[other])
            their_score = max(their_score, state.points[other])
            their_goes = max(their_goes, state.goes[other])
            their_doublings = max(their_doublings, state.doublings[other])
            their_ppeoks = max(their_ppeoks, state.ppeoks[other])
            their_stacks |= state.stacks[other]

    score, calls_go = card_score(rules, won), move.action == GO
    needs = score + 1 if calls_go else state.needs[seat]
    from_hand = count(move.won & state.hands[seat])  # more than one in a bomb
    doubles = move.action >= DECLARE and (from_hand != 2 or rules.pair_bombs == DOUBLING)
    row[COLUMN.gaps] = GAPS_DIGITS.pack(
        own=score - needs, best_opponent=their_gap, own_turns_left=turns_left // state.players
    )
    row[COLUMN.stakes] = STAKES_DIGITS.pack(
        card_score=score, goes=state.goes[seat] + calls_go, doublings=state.doublings[seat] + doubles
    )
    row[COLUMN.threat] = THREAT_DIGITS.pack(
        card_score=their_score, goes=their_goes, doublings=their_doublings, carry=state.carry
    )
    row[COLUMN.extras] = EXTRAS_DIGITS.pack(
        empty_turns=state.empty_turns[seat] + max(from_hand - 1, 0) - (move.action == EMPTY_TURN),
        own_ppeoks=state.ppeoks[seat],
        opponent_ppeoks=their_ppeoks,
        own_stack=state.stacks[seat] & ~move.won != 0,
        opponent_stack=their_stacks & ~move.won != 0,
        side_payments=state.scores[seat] - state.opening_scores[seat],
    )


supply_afterstates(STATE, CODEBOOK, _SHARED, LEAD_UNIT, list_moves, write_patterns)
