"""A Sakura position from its cards."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, card_list, to_bits
from hanafuda_env.core.from_cards import StatedPosition
from hanafuda_env.engine.bits import MONTHS, month_mates
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.games.fishing import from_cards as shared
from hanafuda_env.games.sakura import state as s
from hanafuda_env.support.errors import HanafudaError, one_of

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

_CARDS_OUT = {**shared.CARDS_OUT, "wild_hand": 1, "wild_stock": 2}
_MONTHS = [one.month.lower() for one in DECK[::4]]


def _check_cards(setup: "Setup", stated: StatedPosition, phase: str, claim: int) -> None:
    dealt = s.deal_sizes(setup.players)[1]
    if len(stated.field) > dealt + MONTHS - -(-dealt // 3):
        raise HanafudaError(f"No play leaves {len(stated.field)} cards on the field.")
    if phase.startswith("wild") and (stated.pending != s.GAJI or not stated.field):
        raise HanafudaError(f"In the phase {phase} the gaji is pending, and the field has a card for it.")
    if phase == "play" and not stated.hand:
        raise HanafudaError("A seat without cards has no play to choose.")
    captured = to_bits(sum(stated.captures, ()))
    if claim and not (captured & claim and captured >> s.GAJI & 1):
        raise HanafudaError("A claim needs the gaji and a card of its month among the captures.")
    moved = [
        one for one in sum(stated.captures, ()) if not claim or not (month_mates(s.GAJI) | claim) >> one & 1
    ]
    shared.check_pairs({"no claim is given, and the captures hold": tuple(moved)})


def _read_aside(setup: "Setup", stated: StatedPosition, aside: object) -> tuple[int, ...]:
    removed = card_list(aside)
    in_play = s.GAJI in stated.placed_cards
    if removed and (removed != (s.GAJI,) or in_play or not setup.compiled_rules["remove_dealt_gaji"].item()):
        raise HanafudaError("Only the gaji is set aside, under remove_dealt_gaji, and is then nowhere else.")
    return removed


def build_state(
    setup: "Setup",
    stated: StatedPosition,
    hand_sizes: Any = None,
    claim: object = None,
    aside: object = (),
    **others: object,
) -> NDArray[np.void]:
    """`claim` names a month; its claimant is the seat that captured the gaji."""
    shared.refuse_others(others, "hand_sizes", "claim", "aside")
    removed = _read_aside(setup, stated, aside)
    waiting = ("wild_hand", "wild_stock") * (stated.pending == s.GAJI) + ("pick_hand", "pick_stock")
    if stated.phase in ("wild_hand", "wild_stock"):
        waiting += (stated.phase,)
    phase = shared.phase_of(stated, _CARDS_OUT, waiting)
    month = 0 if claim is None else month_mates(4 * _MONTHS.index(one_of("month to claim", claim, _MONTHS)))
    _check_cards(setup, stated, phase, month)
    scores = stated.scores or (0,) * setup.players
    if any(score != scores[seat % setup.sides] for seat, score in enumerate(scores)):
        raise HanafudaError(f"Partners have one score, so the scores cannot be {list(scores)}.")
    turns = s.turns_of(setup.rules, setup.players)
    as_dealt = replace(stated, field=stated.field + removed)
    states = shared.build_shared_state(setup, as_dealt, phase, _CARDS_OUT[phase], turns, hand_sizes)
    states["field"] = to_bits(stated.field)
    states["shown"] = states["aside"][0, states["dealer"].item()] = to_bits(removed)
    states["claim"] = month
    states["claimant"] = next(
        (seat for seat, pile in enumerate(stated.captures) if month and s.GAJI in pile), NOBODY
    )
    for seat in range(setup.players):
        pile = sum(stated.captures[seat % setup.sides :: setup.sides], ())
        states["points"][0, seat] = s.CARD_POINTS[list(pile)].sum()
    return states
