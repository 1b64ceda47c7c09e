"""Go-Stop's rules as users write them, and as compiled code reads them."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from hanafuda_env.cards import from_bits, to_bits
from hanafuda_env.core.rules import MAX_POINTS, whole_or
from hanafuda_env.core.yaku import no_circumstances
from hanafuda_env.games.fishing.rules import FishingRules, compile_sets
from hanafuda_env.games.fishing.scoring import MAX_SETS, name_sets
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.scoring import appraise_captures
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import AnyCase, Switch, Whole

_USUAL_THRESHOLDS, _USUAL_LIMITS = (0, 0, 7, 3), (0, 0, 7, 5)  # by the number of players


class GoStopRules(FishingRules):
    game = "gostop"
    optional_keys = ("third_go_drops_points", "gobak_of_three")
    usual_yaku = (
        *("five-lights", "four-lights", "three-lights", "rainy-three-lights", "godori"),
        *("poetry-ribbons", "grass-ribbons", "blue-ribbons", "animals", "ribbons"),
    )

    target_score: Annotated[int | str, whole_or("never", 1, 1_000_000)]
    threshold: Annotated[int | str, whole_or("usual", 1, MAX_POINTS)]
    chongtong_points: Annotated[int | str, whole_or("threshold", 1, MAX_POINTS)]
    shake_any_time: Switch
    pair_bombs: Annotated[Literal["off", "plain", "doubling"], AnyCase]
    pick_before_turning: Switch
    own_stack_steals: Annotated[Whole, Field(ge=0, le=4)]
    each_last_turn: Switch
    stacks_always_steal: Switch
    side_payments: Annotated[Literal["none", "ppeok", "all"], AnyCase]
    cup_counts_as_both: Switch
    late_goes_add: Switch
    meongtta_for_all: Switch
    pibak_limit: Annotated[int | str, whole_or("usual", 0, 28)]
    pibak_at_zero: Switch
    first_go_pays: Switch
    no_captures_exempt: Switch
    carry_cap: Annotated[Whole, Field(ge=1, le=1024)]
    third_go_drops_points: Switch = False
    gobak_of_three: Annotated[Literal["both", "double", "double and both"], AnyCase] = "both"

    @model_validator(mode="after")
    def _leaves_junk_alone(self) -> Self:
        if "junk" in self.yaku_names():
            raise HanafudaError("The name junk is taken by the junk's own score.")
        return self

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({*super().card_sets(), from_bits(g.PLAINS), from_bits(g.DOUBLES)})


def compile_rules(rules: GoStopRules) -> NDArray[np.void]:
    compiled = np.zeros(1, g.RULES)
    for name in (*g.SWITCHES, "own_stack_steals", "carry_cap"):
        compiled[name] = getattr(rules, name)
    words = {"threshold": _USUAL_THRESHOLDS, "pibak_limit": _USUAL_LIMITS, "target_score": g.NEVER}
    for name, usual in (*words.items(), ("chongtong_points", compiled["threshold"])):
        compiled[name] = usual if isinstance(getattr(rules, name), str) else getattr(rules, name)
    compiled["side_payments"] = g.SIDE_PAYMENTS.index(rules.side_payments)
    compiled["pair_bombs"] = g.PAIR_BOMBS.index(rules.pair_bombs)
    compiled["gobak_of_three"] = g.GOBAKS_OF_THREE.index(rules.gobak_of_three)
    compiled["sets"] = compile_sets(rules.yaku)
    return compiled


def held_yaku(
    rules: GoStopRules, compiled: NDArray[np.void], cards: Iterable[int], /, **circumstances: object
) -> dict[str, int]:
    """With the sake cup in the role that scores more."""
    no_circumstances("Go-Stop's yaku", circumstances)
    _, counted, junk = appraise_captures(compiled, to_bits(cards))
    of_junk = {"junk": junk - g.JUNK_FROM + 1} if junk >= g.JUNK_FROM else {}
    return name_sets(rules.yaku, compiled, from_bits(counted)) | of_junk


def event_names(rules: GoStopRules) -> dict[str, tuple[str, ...]]:
    yaku = (*rules.yaku_names(), *[""] * (MAX_SETS - len(rules.yaku)), "junk")
    return {"yaku": yaku, "held": yaku, "end": g.ENDINGS, "tally": g.TALLIES}


def max_points(rules: GoStopRules) -> int:
    goes, junk, shakes, penalties = 9, 19, 5, 4
    flat = 6 * max(int(compile_rules(rules)[name].max()) for name in ("threshold", "chongtong_points"))
    stop = (rules.max_yaku_points() + junk + goes) * 2 ** (goes - 2 + shakes + penalties)
    return 3 * (stop + flat) * rules.carry_cap
