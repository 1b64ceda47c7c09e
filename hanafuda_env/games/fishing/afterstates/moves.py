"""A list of moves. A *move* is a legal action with one of the captures that it can lead to."""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import first, only, rest
from hanafuda_env.engine.jit import State, compiled, inlined
from hanafuda_env.engine.state import NO_CARD
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.fishing.state import PICK_STOCK

MAX_MOVES = 36

# What comes after a move. The NEXT_TURN follows at once on a call to play on.
STOCK_CARD, END_OF_TURN, NEXT_TURN, END_OF_ROUND = range(NEXT_STEPS := 4)

# The cards `won` go to the mover's captures, and those `laid` to the field.
MOVE = np.dtype([(name, np.int64) for name in ("action", "won", "laid", "next_step")], align=True)
MOVES = np.dtype([("how_many", np.int64), ("listed", MOVE, (MAX_MOVES,))], align=True)


@inlined
def add_move(moves: Any, action: int, won: int, laid: int, next_step: int) -> None:
    move = moves.listed[moves.how_many]
    move.action, move.won, move.laid, move.next_step = action, won, laid, next_step
    moves.how_many += 1


@compiled
def add_card_moves(state: State, cards: int, moves: Any) -> None:
    """Add the picks of `cards` if a card is pending, and else their plays.

    A play that leads to a pick is a move for each card that it could take.
    """
    while cards:
        card = first(cards)
        cards = rest(cards)
        if state.pending != NO_CARD:
            next_step = END_OF_TURN if state.phase == PICK_STOCK else STOCK_CARD
            add_move(moves, card, only(card) | only(state.pending), 0, next_step)
            continue
        taken = matches(state.field, card)
        if needs_pick(taken):
            add_move(moves, card, only(card) | only(first(taken)), 0, STOCK_CARD)
            taken = rest(taken)
        add_move(moves, card, (only(card) | taken) * (taken != 0), only(card) * (taken == 0), STOCK_CARD)
