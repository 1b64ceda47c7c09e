"""Koi-Koi's rules as users write them. The presets beside this file hold the values."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from hanafuda_env.cards import card_set
from hanafuda_env.combinations import Cards, Yaku, parse_yaku
from hanafuda_env.errors import HanafudaError
from hanafuda_env.games.koikoi.state import HAND_SIZE, MAX_YAKU
from hanafuda_env.rulebook import MAX_POINTS, Points, Rules, whole_or
from hanafuda_env.schema import AnyCase, Switch, Whole

MONTH_YAKU = "tsukifuda"
_USUAL = (
    *("goko", "shiko", "ame-shiko", "sanko", "ino-shika-cho", "hanami", "tsukimi"),
    *("akatan", "aotan", "kasane", "tane", "tanzaku", "kasu"),
)
_VIEWING = ("hanami", "tsukimi")


class KoiKoiRules(Rules):
    game = "koikoi"

    first_dealer: Annotated[Literal["cards", "months", "random"], AnyCase]
    four_of_a_month: Annotated[int | str, whole_or("redeal", 0, MAX_POINTS)]
    four_pairs: Annotated[int | str, whole_or("redeal", 0, MAX_POINTS)]
    double_from: Annotated[int | str, whole_or("never", 1, MAX_POINTS)]
    double_after_koikoi: Switch
    koikoi_bonus: Points
    multiply_from: Annotated[int | str, whole_or("never", 1, HAND_SIZE)]
    max_koikoi: Annotated[int | str, whole_or("unlimited", 0, HAND_SIZE)]
    exhausted_points: Points
    exhausted_passes_deal: Switch
    start_score: Annotated[Whole, Field(ge=0, le=1_000_000)]
    loser_pays: Switch
    end_at_zero: Switch
    sake_cup_is_plain: Switch
    viewing_yaku: Switch
    viewing_spoiled_by: Cards
    further_ribbon_points: Points
    further_animal_points: Points
    month_yaku_points: Points
    yaku: tuple[Yaku, ...]

    @field_validator("yaku", mode="plain")
    @classmethod
    def _read_yaku(cls, table: Any) -> tuple[Yaku, ...]:
        found = parse_yaku(table, MAX_YAKU - 1)  # one place is kept for the month's yaku
        # In one order whatever the file's, so that the same rules are equal and break ties alike.
        return tuple(sorted(found, key=lambda one: ((*_USUAL, one.name).index(one.name), one.name)))

    @field_serializer("yaku")
    def _write_yaku(self, yaku: Any) -> Any:
        if not isinstance(yaku, tuple):  # put there by model_copy; reading it back checks it
            return yaku
        return {
            one.name: one.model_dump(mode="json", exclude={"name"}, exclude_defaults=True) for one in yaku
        }

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.end_at_zero and self.start_score == 0:
            raise HanafudaError("end_at_zero needs a start_score above 0.")
        if self.month_yaku_points and any(one.name == MONTH_YAKU for one in self.yaku):
            raise HanafudaError(f"month_yaku_points adds a yaku named {MONTH_YAKU}; rename yours.")
        return self

    def yaku_in_play(self, round: int = 0) -> tuple[Yaku, ...]:
        """The yaku of a round, with the house rules worked in."""
        found = [
            one.model_copy(update=self._house_changes(one))
            for one in self.yaku
            if self.viewing_yaku or one.name not in _VIEWING
        ]
        if self.month_yaku_points:
            month = tuple(range(4 * (round % 12), 4 * (round % 12) + 4))
            found.append(Yaku(name=MONTH_YAKU, cards=month, points=self.month_yaku_points))
        return tuple(found)

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({yaku.cards for yaku in self.yaku_in_play()})

    def _house_changes(self, yaku: Yaku) -> dict[str, Any]:
        if yaku.name == "kasu" and self.sake_cup_is_plain:
            return {"cards": card_set([*yaku.cards, "sake cup"]), "need": yaku.needed}
        if yaku.name in _VIEWING:
            return {"unless": card_set([*yaku.unless, *self.viewing_spoiled_by])}
        # A yaku that takes the place of akatan or aotan takes over their further ribbons too.
        if self.further_ribbon_points and {"akatan", "aotan"} & {yaku.name, *yaku.replaces}:
            return {"further": card_set("ribbons"), "each_further": self.further_ribbon_points}
        if self.further_animal_points and yaku.name == "ino-shika-cho":
            return {"further": card_set("animals"), "each_further": self.further_animal_points}
        return {}
