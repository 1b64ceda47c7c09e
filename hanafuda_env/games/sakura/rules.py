"""Sakura's rules as users write them, and as compiled code reads them."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from hanafuda_env.cards import from_bits
from hanafuda_env.core.yaku import no_circumstances
from hanafuda_env.games.fishing.rules import FishingRules, compile_sets
from hanafuda_env.games.fishing.scoring import name_sets
from hanafuda_env.games.sakura import state as s
from hanafuda_env.support.schema import Switch, Whole


class SakuraRules(FishingRules):
    game = "sakura"
    usual_yaku = (
        *("drinking", "spring", "poetry-ribbons", "blue-ribbons", "grass-ribbons"),
        *("blue-month-animals", "grass-month-animals", "boar-geese-deer"),
    )

    side_size: Annotated[Whole, Field(ge=1, le=3)]
    play_out_stock: Switch
    redeal_whole_month: Switch
    remove_dealt_gaji: Switch
    wild_from_stock: Switch
    claim_takes_all: Switch
    automatic_hiki: Switch
    count_wins: Switch

    def seats_per_side(self) -> int:
        return self.side_size

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({*super().card_sets(), *(from_bits(cards) for _, cards in s.CLASSES)})


def compile_rules(rules: SakuraRules) -> NDArray[np.void]:
    compiled = np.zeros(1, s.RULES)
    for name in s.SWITCHES:
        compiled[name] = getattr(rules, name)
    compiled["sets"] = compile_sets(rules.yaku)
    return compiled


def held_yaku(
    rules: SakuraRules, compiled: NDArray[np.void], cards: Iterable[int], /, **circumstances: object
) -> dict[str, int]:
    no_circumstances("Sakura's yaku", circumstances)
    return name_sets(rules.yaku, compiled, cards)


def event_names(rules: SakuraRules) -> dict[str, tuple[str, ...]]:
    return {"yaku": rules.yaku_names(), "held": rules.yaku_names(), "end": s.ENDINGS, "tally": s.TALLIES}


def max_points(rules: SakuraRules) -> int:
    return 3 if rules.count_wins else int(s.CARD_POINTS.sum()) + s.SEATS * rules.max_yaku_points()
