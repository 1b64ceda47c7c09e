"""Blumenkönig's rules as users write them, and as compiled code reads them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import field_serializer, field_validator

from hanafuda_env.cards import DECK
from hanafuda_env.core.rules import Rules
from hanafuda_env.core.yaku import Yaku, no_circumstances, parse_yaku, write_yaku
from hanafuda_env.games.blumenkoenig.state import RULES
from hanafuda_env.games.fishing.rules import compile_sets
from hanafuda_env.games.fishing.scoring import MAX_SETS, name_sets
from hanafuda_env.support.schema import AnyCase, Switch

_USUAL = (
    *("blue-ribbons", "poetry-ribbons", "april", "august", "december"),
    *("butterflies-boar-deer", "crane-warbler-curtain", "seven-ribbons", "four-lights", "five-lights"),
)


class BlumenkoenigRules(Rules):
    game = "blumenkoenig"

    draw: Annotated[Literal["always", "after_miss"], AnyCase]
    must_capture: Switch
    five_lights_add: Switch
    yaku: tuple[Yaku, ...]

    @field_validator("yaku", mode="plain")
    @classmethod
    def _read_yaku(cls, section: Any) -> tuple[Yaku, ...]:
        return parse_yaku(Yaku, section, MAX_SETS, _USUAL)

    @field_serializer("yaku")
    def _write_yaku(self, yaku: Any) -> Any:
        return write_yaku(yaku)

    def bonuses(self) -> tuple[Yaku, ...]:
        """With the options worked in."""
        return tuple(
            one.model_copy(update={"replaces": ()})
            if self.five_lights_add and one.name == "five-lights"
            else one
            for one in self.yaku
        )

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({one.cards for one in self.yaku})


def compile_rules(rules: BlumenkoenigRules) -> NDArray[np.void]:
    compiled = np.zeros(1, RULES)
    compiled["always_draws"], compiled["must_capture"] = rules.draw == "always", rules.must_capture
    compiled["sets"] = compile_sets(rules.bonuses())
    return compiled


def held_bonuses(
    rules: BlumenkoenigRules, compiled: NDArray[np.void], cards: Iterable[int], /, **circumstances: object
) -> dict[str, int]:
    no_circumstances("Blumenkönig's bonuses", circumstances)
    return name_sets(rules.yaku, compiled, cards)


def event_names(rules: BlumenkoenigRules) -> dict[str, tuple[str, ...]]:
    return dict.fromkeys(("yaku", "bonus"), tuple(one.name for one in rules.yaku))


def max_points(rules: BlumenkoenigRules) -> int:
    return sum(card.points for card in DECK) + sum(one.points for one in rules.yaku)
