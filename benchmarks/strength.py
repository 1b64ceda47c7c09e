"""The ladder at the agents' default budgets: python benchmarks/strength.py [PART]... [--keep DIR]

All of it takes about two hours on two cores. The matches are kept, so it goes on where it stopped, and it
exits with 1 if a bar is missed.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, kept_duel, report_parts, win_rate

from hanafuda_agents.tournament.rows import Pair

SEED = 20261227  # never used for tuning
PRESETS = ("classic", "bonus", "japan")
MS_A_MOVE = {"hard": 20, "nightmare": 50, "master": 100}


def duel(
    keep: Path, a: str, b: str, rules: str, matches: int, game: str = "koikoi"
) -> tuple[Pair, list[Bar]]:
    """The result, and a's time a move if any match was left to play."""
    results = kept_duel(keep / f"{a}-{b}-{rules}.jsonl", [a, b], game, rules, matches=matches, seed=SEED)
    speed = results.agents[0].ms_per_move
    return results.pairs[0], [] if speed is None else [
        Bar(f"{a}, ms a move", speed, at_most=MS_A_MOVE.get(a))
    ]


def won(pair: Pair, rules: str, bar: float | None) -> Bar:
    return Bar(f"{rules}: {pair.a} against {pair.b}, % won", 100 * pair.win_rate, bar, note=win_rate(pair))


def bots(keep: Path) -> Iterator[Bar]:
    for a, b, matches, bar in [
        ("easy", "random", 2000, 85),
        ("hard", "easy", 2000, 58),
        ("nightmare", "hard", 400, 90),
    ]:
        pair, speed = duel(keep, a, b, "classic", matches)
        yield from (won(pair, "classic", bar), *speed)


def champion(rules: str, keep: Path) -> Iterator[Bar]:
    by_hard = duel(keep, "hard", "easy", rules, 2000)[0]
    yield won(by_hard, rules, None)
    yield won(duel(keep, "champion", "easy", rules, 20_000)[0], rules, 100 * by_hard.win_rate)
    yield won(duel(keep, "champion", "hard", rules, 2000)[0], rules, 56)


def master(rules: str, keep: Path) -> Iterator[Bar]:
    has_bar = rules == "classic"
    pair, speed = duel(keep, "master", "champion", rules, 1000 if has_bar else 300)
    yield from (won(pair, rules, 53 if has_bar else None), *speed)
    if has_bar:
        yield Bar("its interval's low end, %", 100 * pair.win_rate_low, at_least=50)


if __name__ == "__main__":
    by_preset = {
        f"{part.__name__}-{one}": functools.partial(part, one)
        for part in (champion, master)
        for one in PRESETS
    }
    report_parts(__doc__, {"bots": bots, **by_preset})
