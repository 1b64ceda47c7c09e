"""Gardening's rules as users write them, and as compiled code reads them."""

from typing import Annotated, NoReturn

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from hanafuda_env.cards import DECK
from hanafuda_env.core.rules import Rules
from hanafuda_env.games.gardening.state import RULES
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import Whole


class GardeningRules(Rules):
    game = "gardening"

    max_turns: Annotated[Whole, Field(ge=1, le=1000)]

    def card_sets(self) -> list[tuple[int, ...]]:
        return [tuple(range(first, first + 4)) for first in range(0, len(DECK), 4)]


def compile_rules(rules: GardeningRules) -> NDArray[np.void]:
    return np.array([(rules.max_turns,)], RULES)


def no_yaku(*given: object, **circumstances: object) -> NoReturn:
    raise HanafudaError("Gardening has no yaku: a whole month in the garden wins.")
