"""Koi-Koi's rules as users write them, and as compiled code reads them. The presets hold the values."""

import functools
import statistics
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, field_serializer, field_validator, model_validator

from hanafuda_env.cards import DECK, card_set, to_bits
from hanafuda_env.core.rules import MAX_POINTS, MAX_ROUNDS, Points, Rules, whole_or
from hanafuda_env.core.yaku import Cards, Price, Yaku, parse_yaku, write_yaku
from hanafuda_env.engine.bits import BYTES, MONTHS
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.scoring import list_yaku, price_stop
from hanafuda_env.games.koikoi.strategy.yaku_odds import capture_odds
from hanafuda_env.support.errors import HanafudaError, brief, int_if_whole, unknown, whole
from hanafuda_env.support.schema import AnyCase, Switch, Whole

MONTH_YAKU = "tsukifuda"
_USUAL = (
    *("goko", "shiko", "ame-shiko", "sanko", "ino-shika-cho", "hanami", "tsukimi"),
    *("akatan", "aotan", "kasane", "tane", "tanzaku", "kasu"),
)
_VIEWING = ("hanami", "tsukimi")

_CACHE_LINE = 64
_WORDS = {"redeal": k.REDEAL, "never": k.NEVER, "unlimited": k.NEVER}
_COPIED = (
    *("double_from", "double_after_koikoi", "koikoi_bonus", "multiply_from", "max_koikoi"),
    *("exhausted_points", "exhausted_passes_deal", "start_score", "loser_pays", "end_at_zero"),
)
_OPTIONAL = (
    *("redeal_field_pairs", "field_lights_multiply", "first_multiplier"),
    *("max_koikoi_shared", "exhausted_to_best_yaku", "min_points", "hand_size", "field_size"),
)


def _read_months(given: Any) -> tuple[int, ...]:
    if (
        not isinstance(given, list | tuple | range | set | frozenset | np.ndarray)
        or not 2 <= len(given) <= MONTHS
    ):
        raise HanafudaError(
            f"should list 2 to {MONTHS} months by number, such as [1, 3, 8], not {brief(given)}."
        )
    months = sorted(whole("A month", int_if_whole(month), 1, MONTHS) for month in given)
    if len(set(months)) < len(months):
        raise HanafudaError(f"should list each month once, not {months}.")
    return tuple(months)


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

    def within(self, deck: set[int]) -> Self | None:
        """This yaku without the cards that a short deck lacks, or None if that deck cannot make it."""
        if not deck >= set(self.required) or len(deck & set(self.cards) - set(self.unless)) < self.needed:
            return None
        kept = {
            part: tuple(card for card in getattr(self, part) if card in deck)
            for part in ("cards", "unless", "further")
        }
        grows = bool(kept["further"]) or not self.further
        return self.model_copy(update={**kept, "each_further": self.each_further * grows})


class KoiKoiRules(Rules):
    game = "koikoi"
    optional_keys = (*_OPTIONAL, "months")

    first_dealer: Annotated[Literal["cards", "months", "random"], AnyCase]
    four_of_a_month: Annotated[int | str, whole_or("redeal", 0, MAX_POINTS)]
    four_pairs: Annotated[int | str, whole_or("redeal", 0, MAX_POINTS)]
    double_from: Annotated[int | str, whole_or("never", 1, MAX_POINTS)]
    double_after_koikoi: Switch
    koikoi_bonus: Points
    multiply_from: Annotated[int | str, whole_or("never", 1, k.HAND_SIZE)]
    max_koikoi: Annotated[int | str, whole_or("unlimited", 0, k.HAND_SIZE)]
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
    redeal_field_pairs: Switch = False
    field_lights_multiply: Switch = False
    first_multiplier: Annotated[Whole, Field(ge=2, le=10)] = 2
    max_koikoi_shared: Switch = False
    exhausted_to_best_yaku: Switch = False
    min_points: Points = 0
    months: Annotated[tuple[int, ...], BeforeValidator(_read_months)] = tuple(range(1, MONTHS + 1))
    hand_size: Annotated[Whole, Field(ge=1, le=k.HAND_SIZE)] = k.HAND_SIZE
    field_size: Annotated[Whole, Field(ge=0, le=k.FIELD_SIZE)] = k.FIELD_SIZE
    yaku: tuple[KoiKoiYaku, ...]

    @field_validator("yaku", mode="plain")
    @classmethod
    def _read_yaku(cls, section: Any) -> tuple[KoiKoiYaku, ...]:
        return parse_yaku(
            KoiKoiYaku, section, k.MAX_YAKU - 1, _USUAL
        )  # one place is kept for the month's yaku

    @field_serializer("yaku")
    def _write_yaku(self, yaku: Any) -> Any:
        return write_yaku(yaku)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.end_at_zero and self.start_score == 0:
            raise HanafudaError("end_at_zero needs a start_score above 0.")
        if self.month_yaku_points and any(one.name == MONTH_YAKU for one in self.yaku):
            raise HanafudaError(f"month_yaku_points adds a yaku named {MONTH_YAKU}; rename yours.")
        if self.month_yaku_points and len(self.months) < MONTHS:
            raise HanafudaError(f"month_yaku_points needs all {MONTHS} months in the deck.")
        if (held := len(self.cards_in_play())) < (needed := 4 * self.hand_size + self.field_size):
            raise HanafudaError(
                f"A deck of {len(self.months)} months has {held} cards, but this deal needs {needed}: "
                f"two hands of {self.hand_size}, a field of {self.field_size}, and {2 * self.hand_size} to "
                "turn from the stock. Add months, or lower hand_size or field_size."
            )
        return self

    def cards_in_play(self) -> tuple[int, ...]:
        return tuple(card for month in self.months for card in range(4 * month - 4, 4 * month))

    def deal_sizes(self, usual: tuple[int, int]) -> tuple[int, int]:
        return self.hand_size, self.field_size

    def yaku_in_play(self, round: int = 0) -> tuple[KoiKoiYaku, ...]:
        """The yaku of a round, with the house rules and a short deck worked in."""
        found = [
            one.model_copy(update=self._house_changes(one))
            for one in self.yaku
            if self.viewing_yaku or one.name not in _VIEWING
        ]
        if len(self.months) < MONTHS:
            deck = set(self.cards_in_play())
            found = [kept for one in found if (kept := one.within(deck))]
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


def _number(value: int | str) -> int:
    return _WORDS[value] if isinstance(value, str) else value


def _blank_compiled_rules() -> NDArray[np.void]:
    """They start on a cache line, so that no tally lies across two."""
    space = np.zeros(k.RULES.itemsize + _CACHE_LINE, np.uint8)
    return space[-space.ctypes.data % _CACHE_LINE :][: k.RULES.itemsize].view(k.RULES)


def _write_tallies(record: np.void) -> None:
    cards = record["cards"]
    follows_month = cards[0] != cards[1]
    sets = np.stack([np.where(follows_month, 0, cards[0]), *(record[name] for name in k.TALLIED[1:])])
    holdings = np.arange(256) << 8 * np.arange(BYTES)[:, None]
    counts = np.zeros((BYTES + 1, 256, *sets.shape), np.int8)
    counts[:BYTES] = np.bitwise_count(holdings[..., None, None] & sets)
    counts[BYTES, :, 0] = np.bitwise_count(holdings[0, :, None] & cards[0]) * follows_month
    for block, start in enumerate(range(0, k.MAX_YAKU, k.BLOCK)):
        record["tallies"][block] = counts[..., start : start + k.BLOCK].reshape(BYTES + 1, 256, k.TALLY)
    record["sizes"] = record["tallies"][:, :, -1].sum(axis=1)


def _write_narrow_columns(record: np.void) -> None:
    record["narrow_need"] = np.where(record["need"], record["need"], len(DECK) + 1)
    record["narrow_points"] = record["points"], record["after_koikoi"]
    record["narrow_each_further"] = record["each_further"]
    record["has_rivals"] = record["rivals"] != 0


def compile_rules(rules: KoiKoiRules) -> NDArray[np.void]:
    compiled = _blank_compiled_rules()
    record = compiled[0]
    for name in (*_COPIED, *_OPTIONAL):
        record[name] = _number(getattr(rules, name))
    record["first_dealer"] = k.DEALER_DRAWS.index(rules.first_dealer)
    record["lucky_points"] = _number(rules.four_of_a_month), _number(rules.four_pairs)
    record["card_points"] = [card.points for card in DECK]
    in_play = rules.cards_in_play()
    record["deck"] = [*in_play, *(card.id for card in DECK if card.id not in in_play)]
    record["deck_size"] = len(in_play)
    record["at_least"], record["decides"] = capture_odds(len(in_play), rules.hand_size)

    all_yaku = rules.yaku_in_play()
    record["yaku_count"] = len(all_yaku)
    record["usual_yaku"] = statistics.median_low([yaku.points for yaku in all_yaku] or [1])
    for month, row in enumerate(record["cards"]):
        row[: len(all_yaku)] = [to_bits(yaku.cards) for yaku in rules.yaku_in_play(month)]
    for index, yaku in enumerate(all_yaku):
        others = [(number, other) for number, other in enumerate(all_yaku) if number != index]
        columns = {
            "need": yaku.needed,
            "required": to_bits(yaku.required),
            "unless": to_bits(yaku.unless),
            "points": yaku.points,
            "after_koikoi": yaku.after_koikoi or yaku.points,
            "further": to_bits(yaku.further or yaku.cards) if yaku.each_further else 0,
            "each_further": yaku.each_further,
            "rivals": to_bits(number for number, other in others if yaku.group and other.group == yaku.group),
            "replaces": to_bits(number for number, other in others if other.name in yaku.replaces),
        }
        for name, value in columns.items():
            record[name][index] = value
    _write_tallies(record)
    _write_narrow_columns(record)
    return compiled


def held_yaku(
    rules: KoiKoiRules,
    compiled: NDArray[np.void],
    cards: Iterable[int],
    /,
    calls: int = 0,
    round: int = 0,
    **others: object,
) -> dict[str, int]:
    if others:
        raise unknown("circumstance", next(iter(others)), ("calls", "round"))
    calls = whole("calls", calls, 0, k.HAND_SIZE)
    month = whole("round", round, 0, MAX_ROUNDS - 1) % 12
    names = yaku_names(rules)
    points = np.zeros(len(names), np.int64)
    list_yaku(compiled, to_bits(cards), calls, month, points)
    return {name: value for name, value in zip(names, points.tolist(), strict=True) if value}


@functools.lru_cache(maxsize=64)
def yaku_names(rules: KoiKoiRules) -> tuple[str, ...]:
    return tuple(yaku.name for yaku in rules.yaku_in_play())


def event_names(rules: KoiKoiRules) -> dict[str, tuple[str, ...]]:
    """For the kinds of event that carry a name, the names by number."""
    return {"yaku": yaku_names(rules), "bonus": k.BONUSES, "lucky": k.LUCKY_HANDS}


def max_points(rules: KoiKoiRules) -> int:
    """A bound on how far one round can move the difference of the scores."""
    total = sum(
        max(yaku.points, yaku.after_koikoi or 0)
        + yaku.each_further * max(0, len(yaku.further or yaku.cards) - yaku.needed)
        for yaku in rules.yaku_in_play()
    )
    compiled = compile_rules(rules)
    multiplier = k.LIGHTS.bit_count() if rules.field_lights_multiply else 1
    stops = [price_stop(compiled, total, calls, 1, multiplier) for calls in range(rules.hand_size)]
    largest = max(
        *stops, _number(rules.four_of_a_month), _number(rules.four_pairs), rules.exhausted_points, 1
    )
    return largest * (2 if rules.loser_pays else 1)


def winning_lead(rules: KoiKoiRules) -> int | None:
    return max(1, 2 * rules.start_score) if rules.end_at_zero and rules.loser_pays else None
