"""The second generation beside the first: python benchmarks/generations.py [PART]... [--keep DIR]

`champions` takes a few minutes of one core, and `budget` and each `ladder-GAME` up to about forty.
It exits with 1 if a bar is missed.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, kept_duel, report_parts, win_rate
from error_rate import bar_of, samples_of

import hanafuda_agents
from hanafuda_agents.error_rates.results import Loss
from hanafuda_agents.search.plans import DEFAULT_SIMULATIONS

SEED = 20261230  # never used for tuning
FIRST_CHAMPION, FIRST_MASTER = "champion,generation=1", "master,generation=1"
# The matches, and the least percentage to win. Without one, the interval must lie above an equal share.
DUELS = {
    ("koikoi", "classic"): (40_000, 51.3),
    ("koikoi", "bonus"): (60_000, None),
    ("koikoi", "japan"): (60_000, None),
    ("gostop", "classic"): (10_000, 55),
    ("hachihachi", "classic"): (12_000, 36),
}
RUNGS = (("master", "hard"), ("master", "champion"), ("champion", "hard"))
# games.py has the last rung where the generations have one champion.
RUNG_MATCHES = {
    "koikoi": (1200, 288, 640),
    "gostop": (64, 96, 160),
    "sakura": (480, 160),
    "hachihachi": (96, 432, 192),
    "blumenkoenig": (96, 384),
    "gardening": (96, 96),
}
POSITIONS = 8000  # of the error rate's


def duel(game: str, rules: str) -> Iterator[Bar]:
    matches, least = DUELS[game, rules]
    results = hanafuda_agents.arena(
        ["champion", FIRST_CHAMPION], game, rules, matches=matches, seed=SEED, one_way=True
    )
    (pair,), name = results.pairs, f"{game}, {rules}"
    yield Bar(f"{name}: % won against the first", 100 * pair.win_rate, least, note=win_rate(pair))
    yield Bar("  its low end, %", 100 * pair.win_rate_low, 100 * results.equal_share)
    new, first = (one.ms_per_move or 0 for one in results.agents)
    yield Bar("  its time a move / the first's", new / first, at_most=20)


def champions(_: Path) -> Iterator[Bar]:
    for game, rules in DUELS:
        yield from duel(game, rules)


def speed(_: Path) -> Iterator[Bar]:
    results = hanafuda_agents.arena(["master", FIRST_MASTER], matches=8, seed=SEED, workers=1)
    new, first = (one.ms_per_move or 0 for one in results.agents)
    yield Bar(
        "master's time a move / the first's", new / first, at_most=0.5, note=f"{new:.1f} and {first:.1f} ms"
    )


def rung(keep: Path, game: str, stronger: str, weaker: str, matches: int) -> Iterator[Bar]:
    """The master must be clearly ahead, and the champion must not be clearly behind."""
    record = keep / f"ladder-{game}-{stronger}-{weaker}.jsonl"
    results = kept_duel(record, [stronger, weaker], game, matches=matches, seed=SEED, luck_adjusted=True)
    (pair,) = results.pairs
    rate, low, high = (
        100 * (one or 0)
        for one in (pair.adjusted_win_rate, pair.adjusted_win_rate_low, pair.adjusted_win_rate_high)
    )
    least = 53.5 if (game, stronger, weaker) == ("koikoi", "master", "hard") else None
    note = f"{low:.1f} to {high:.1f}; raw {win_rate(pair)}"
    yield Bar(f"{game}: {stronger} against {weaker}, % won, adjusted", rate, least, note=note)
    end, value = ("low", low) if stronger == "master" else ("high", high)
    yield Bar(f"  its {end} end, %", value, 100 * results.equal_share)


def ladder(game: str, keep: Path) -> Iterator[Bar]:
    for (stronger, weaker), matches in zip(RUNGS, RUNG_MATCHES[game], strict=False):
        yield from rung(keep, game, stronger, weaker, matches)


def budget(keep: Path) -> Iterator[Bar]:
    usual, tenfold = (
        samples_of(f"master,generation=2,simulations={times * DEFAULT_SIMULATIONS[2]}", keep, POSITIONS)
        for times in (1, 10)
    )
    gain = Loss.mean_of(usual - tenfold)
    yield from (bar_of("master loses", usual), bar_of("with ten times the budget", tenfold))
    yield Bar("the low end of the difference", gain.low, at_least=0)


if __name__ == "__main__":
    ladders = {f"ladder-{game}": functools.partial(ladder, game) for game in RUNG_MATCHES}
    report_parts(__doc__, {part.__name__: part for part in (champions, speed, budget)} | ladders)
