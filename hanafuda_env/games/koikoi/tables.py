"""From Koi-Koi's rules to the small arrays that compiled code reads."""

import functools
import statistics
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, to_bits
from hanafuda_env.core.rules import MAX_ROUNDS
from hanafuda_env.engine.bits import BYTES
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.rules import KoiKoiRules
from hanafuda_env.games.koikoi.scoring import list_yaku, price_stop
from hanafuda_env.support.errors import unknown, whole

_CACHE_LINE = 64
_WORDS = {"redeal": k.REDEAL, "never": k.NEVER, "unlimited": k.NEVER}
_COPIED = (
    *("double_from", "double_after_koikoi", "koikoi_bonus", "multiply_from", "max_koikoi"),
    *("exhausted_points", "exhausted_passes_deal", "start_score", "loser_pays", "end_at_zero"),
)


def _number(value: int | str) -> int:
    return _WORDS[value] if isinstance(value, str) else value


def _empty_tables() -> NDArray[np.void]:
    """They start on a cache line, so that no tally lies across two."""
    space = np.zeros(k.RULES.itemsize + _CACHE_LINE, np.uint8)
    return space[-space.ctypes.data % _CACHE_LINE :][: k.RULES.itemsize].view(k.RULES)


def _write_tallies(table: np.void) -> None:
    cards = table["cards"]
    follows_month = cards[0] != cards[1]
    sets = np.stack([np.where(follows_month, 0, cards[0]), *(table[name] for name in k.TALLIED[1:])])
    holdings = np.arange(256) << 8 * np.arange(BYTES)[:, None]
    counts = np.zeros((BYTES + 1, 256, *sets.shape), np.int8)
    counts[:BYTES] = np.bitwise_count(holdings[..., None, None] & sets)
    counts[BYTES, :, 0] = np.bitwise_count(holdings[0, :, None] & cards[0]) * follows_month
    for block, start in enumerate(range(0, k.MAX_YAKU, k.BLOCK)):
        table["tallies"][block] = counts[..., start : start + k.BLOCK].reshape(BYTES + 1, 256, k.TALLY)
    table["sizes"] = table["tallies"][:, :, -1].sum(axis=1)


def _write_narrow_columns(table: np.void) -> None:
    table["narrow_need"] = np.where(table["need"], table["need"], len(DECK) + 1)
    table["narrow_points"] = table["points"], table["after_koikoi"]
    table["narrow_each_further"] = table["each_further"]
    table["has_rivals"] = table["rivals"] != 0


def compile_rules(rules: KoiKoiRules) -> NDArray[np.void]:
    tables = _empty_tables()
    table = tables[0]
    for name in _COPIED:
        table[name] = _number(getattr(rules, name))
    table["first_dealer"] = k.DEALER_DRAWS.index(rules.first_dealer)
    table["lucky_points"] = _number(rules.four_of_a_month), _number(rules.four_pairs)
    table["card_points"] = [card.points for card in DECK]

    all_yaku = rules.yaku_in_play()
    table["yaku_count"] = len(all_yaku)
    table["usual_yaku"] = statistics.median_low([yaku.points for yaku in all_yaku] or [1])
    for month, row in enumerate(table["cards"]):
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
            table[name][index] = value
    _write_tallies(table)
    _write_narrow_columns(table)
    return tables


def held_yaku(
    rules: KoiKoiRules,
    table: NDArray[np.void],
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
    list_yaku(table, to_bits(cards), calls, month, points)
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
    table = compile_rules(rules)
    stops = [price_stop(table, total, calls, 1) for calls in range(k.HAND_SIZE)]
    most = max(*stops, _number(rules.four_of_a_month), _number(rules.four_pairs), rules.exhausted_points, 1)
    return most * (2 if rules.loser_pays else 1)


def winning_lead(rules: KoiKoiRules) -> int | None:
    return max(1, 2 * rules.start_score) if rules.end_at_zero and rules.loser_pays else None
