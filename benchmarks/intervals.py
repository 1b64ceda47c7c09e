"""How often the arena is wrong where the truth is known: python benchmarks/intervals.py [PART]...

Each figure is of many seeded arenas on Koi-Koi's `tiny`, whose win rates the solver gives exactly. It takes
about eight minutes of one core, and exits with 1 if the arena errs more often than it claims.
"""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from bars import Bar, report_parts
from scipy.stats import binom

import hanafuda_agents
from hanafuda_agents.luck.adjustment import luck_by_side
from hanafuda_agents.luck.value_function import ValueFunction
from hanafuda_agents.solver.exact import exact_win_rate
from hanafuda_agents.tournament.ratings import ratings
from hanafuda_agents.tournament.rows import Pair
from hanafuda_agents.tournament.statistics import CONFIDENCE
from hanafuda_env.core.setup import make_setup

FIRST_SEED = 1_000_000  # none from here up was used for tuning
CAP = 20_000
# The bad one's reference always plays the worst-rated action, in the fewest playouts.
VALUE_FUNCTIONS = {
    "raw": None,
    "adjusted": ValueFunction(),
    "bad values": ValueFunction(slip=1.0, gap_scale=math.inf, playouts=0),
}


def repeated(a: str, kind: str, repeats: int, **settings: Any) -> list[Pair]:
    luck = functools.partial(luck_by_side, value_function=VALUE_FUNCTIONS[kind])
    settings |= {"rules": "tiny", "luck_adjusted": kind != "raw", "workers": 1}
    with mock.patch("hanafuda_agents.tournament.chunks.luck_by_side", luck):
        return [
            hanafuda_agents.arena([a, "random"], seed=FIRST_SEED + number, **settings).pairs[0]
            for number in range(repeats)
        ]


def true_rate(a: str) -> float:
    return exact_win_rate(a, "random", make_setup("koikoi", "tiny"))


def estimates(pairs: list[Pair], kind: str) -> Any:
    """The rates, the low ends and the high ends."""
    key = "win_rate" if kind == "raw" else "adjusted_win_rate"
    return np.array([[getattr(pair, key + end) for pair in pairs] for end in ("", "_low", "_high")])


def errors(what: str, wrong: Any, note: str) -> Bar:
    """An arena that errs just as often as it may meets this bar 99 times in 100."""
    allowed = float(binom.ppf(0.99, len(wrong), 1 - CONFIDENCE))
    return Bar(what, int(np.sum(wrong)), at_most=allowed, note=f"of {len(wrong):,}; {note}")


def coverage(keep: Path) -> Iterator[Bar]:
    truth = true_rate("easy")
    for kind in VALUE_FUNCTIONS:
        for matches, repeats in [(20, 1000), (200, 400)]:
            rates, low, high = estimates(repeated("easy", kind, repeats, matches=matches), kind)
            bias, noise = rates.mean() - truth, 1.96 * rates.std(ddof=1) / repeats**0.5
            note = f"{np.mean(high - low):.1%} wide, bias {bias:+.2%} ± {noise:.2%}"
            yield errors(
                f"{kind}, {matches} matches: intervals that miss", (truth < low) | (high < truth), note
            )


def rating_coverage(keep: Path) -> Iterator[Bar]:
    """The true ratings are the fit to the exact win rates."""
    agents = [hanafuda_agents.load(name) for name in ("easy", "random", "random")]
    exact = {(0, 1): true_rate("easy"), (0, 2): true_rate("easy"), (1, 2): true_rate("random")}
    truths = ratings(len(agents), {pair: (rate, 10**9) for pair, rate in exact.items()}, 2)
    found = [
        hanafuda_agents.arena(agents, rules="tiny", seed=FIRST_SEED + number, workers=1).agents
        for number in range(1000)
    ]
    for truth, own in zip(truths, zip(*found, strict=True), strict=True):
        missed = [not one.rating_low <= truth <= one.rating_high for one in own]
        yield errors(f"rating of {own[0].name}: intervals that miss", missed, "200 matches a pair")


def verdicts(keep: Path) -> Iterator[Bar]:
    """At the margin, `level` is wrong by the least that it can be."""
    margin = true_rate("easy") - 0.5
    for kind, repeats in [("raw", 1000), ("adjusted", 300), ("bad values", 200)]:
        for case, a, right in [("equal", "random", "level"), ("at the margin", "easy", "a")]:
            pairs = repeated(a, kind, repeats, matches=CAP, decide=margin)
            (_, low, high), truth = estimates(pairs, kind), true_rate(a)
            note = f"after {np.mean([pair.matches for pair in pairs]):.0f} matches on average"
            yield errors(f"{kind}, {case}: wrong verdicts", [pair.verdict != right for pair in pairs], note)
            yield errors(
                f"{kind}, {case}: intervals that miss", (truth < low) | (high < truth), "at the stop"
            )


if __name__ == "__main__":
    report_parts(__doc__, {"coverage": coverage, "ratings": rating_coverage, "verdicts": verdicts})
