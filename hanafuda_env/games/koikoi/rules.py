"""Koi-Koi's rules as users write them. The presets beside this file hold the values."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from hanafuda_env.cards import card_set
from hanafuda_env.core.rules import MAX_POINTS, Points, Rules, whole_or
from hanafuda_env.core.yaku import Cards, Price, Yaku, parse_yaku, write_yaku
from hanafuda_env.games.koikoi.state import HAND_SIZE, MAX_YAKU
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import AnyCase, Switch, Whole

MONTH_YAKU = "tsukifuda"
_USUAL = (
    *("goko", "shiko", "ame-shiko", "sanko", "ino-shika-cho", "hanami", "tsukimi"),
    *("akatan", "aotan", "kasane", "tane", "tanzaku", "kasu"),
)
_VIEWING = ("hanami", "tsukimi")


class KoiKoiYaku(Yaku):
    required: Cards = ()  # cards that must be among `cards`
    unless: Cards = ()  # captured cards that spoil it
    after_koikoi: Price | None = None  # its points once the holder has called koi-koi
    each_further: Points = 0  # for each card of `further` beyond `need`
    further: Cards = ()  # `cards` by default
    group: Annotated[str, AnyCase] | None = None  # of one group only the best counts

    @model_validator(mode="after")
    def _is_not_spoilt(self) -> Self:
        if not set(self.required) <= set(self.cards):
            raise HanafudaError("The required cards must be among cards.")
        if len(set(self.cards) - set(self.unless)) < self.needed or set(self.required) & set(self.unless):
            raise HanafudaError("It is spoilt by a card that it needs.")
        return self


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
    yaku: tuple[KoiKoiYaku, ...]

    @field_validator("yaku", mode="plain")
    @classmethod
    def _read_yaku(cls, table: Any) -> tuple[KoiKoiYaku, ...]:
        return parse_yaku(KoiKoiYaku, table, MAX_YAKU - 1, _USUAL)  # one place is kept for the month's yaku

    @field_serializer("yaku")
    def _write_yaku(self, yaku: Any) -> Any:
        return write_yaku(yaku)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.end_at_zero and self.start_score == 0:
            raise HanafudaError("end_at_zero needs a start_score above 0.")
        if self.month_yaku_points and any(one.name == MONTH_YAKU for one in self.yaku):
            raise HanafudaError(f"month_yaku_points adds a yaku named {MONTH_YAKU}; rename yours.")
        return self

    def yaku_in_play(self, round: int = 0) -> tuple[KoiKoiYaku, ...]:
        """The yaku of a round, with the house rules worked in."""
        found = [
            one.model_copy(update=self._house_changes(one))
            for one in self.yaku
            if self.viewing_yaku or one.name not in _VIEWING
        ]
        if self.month_yaku_points:
            month = tuple(range(4 * (round % 12), 4 * (round % 12) + 4))
            found.append(KoiKoiYaku(name=MONTH_YAKU, cards=month, points=self.month_yaku_points))
        return tuple(found)

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({yaku.cards for yaku in self.yaku_in_play()})

    def _house_changes(self, yaku: KoiKoiYaku) -> dict[str, Any]:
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
