"""From a stated position to a Koi-Koi state. Compiled code trusts all that is checked here."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK
from hanafuda_env.core.from_cards import StatedPosition
from hanafuda_env.games.koikoi.from_cards.months import check_months, check_opening_field, check_pace
from hanafuda_env.games.koikoi.from_cards.points import calls_and_totals, dealt_lights, scores_of
from hanafuda_env.games.koikoi.from_cards.turns import moment_of
from hanafuda_env.support.errors import unknown

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup


def build_state(
    setup: "Setup",
    stated: StatedPosition,
    /,
    calls: object = None,
    taken: object = None,
    multiplier: object = None,
    **others: object,
) -> NDArray[np.void]:
    """What the earlier plays told of the hands is not stated, and stays empty."""
    if others:
        raise unknown(
            "part of a position:", next(iter(others)), (*vars(stated), "calls", "taken", "multiplier")
        )
    check_months(stated)
    moment = moment_of(setup, stated)
    check_pace(setup, stated, moment)
    check_opening_field(setup, stated, moment)
    states = setup.new_states(1)
    stated.write(states)
    states["phase"], states["turn"] = moment.phase, moment.turn
    states["dealer"] = states["next_dealer"] = moment.dealer
    hand_size, field_size = setup.deal_sizes
    states["deck"], states["buried"] = setup.compiled_rules["deck"], len(DECK) - len(setup.cards)
    states["hand_sizes"] = [hand_size - moment.played(seat) for seat in range(2)]
    states["top"] = 2 * hand_size + field_size + moment.turned(0) + moment.turned(1)
    states["scores"] = states["opening_scores"] = scores_of(setup, stated)
    states["calls"], states["totals"] = calls_and_totals(setup, stated, moment, calls, taken)
    states["shown"] = dealt_lights(setup, stated, moment, multiplier)
    return states
