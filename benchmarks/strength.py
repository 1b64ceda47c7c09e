"""The bots' ladder at their default budgets: python benchmarks/strength.py

It takes about a quarter of an hour on two cores, and exits with 1 if a bar is missed.
"""

from collections.abc import Iterator

from bars import Bar, report, win_rate

import hanafuda_agents

SEED = 20261227  # never used for tuning
MS_A_MOVE = {"hard": 20, "nightmare": 50}


def measure() -> Iterator[Bar]:
    for a, b, matches, bar in [
        ("easy", "random", 2000, 85),
        ("hard", "easy", 2000, 58),
        ("nightmare", "hard", 400, 90),
    ]:
        results = hanafuda_agents.arena(
            [a, b], "koikoi", "classic", rounds=6, matches=matches, seed=SEED, progress=True
        )
        pair = results.pairs[0]
        yield Bar(f"{a} against {b}, % won", 100 * pair.win_rate, at_least=bar, note=win_rate(pair))
        yield Bar(f"{a}, ms a move", results.agents[0].ms_per_move or 0, at_most=MS_A_MOVE.get(a))


if __name__ == "__main__":
    report(measure())
