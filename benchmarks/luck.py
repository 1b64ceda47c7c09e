"""What luck adjustment saves and costs: python benchmarks/luck.py [GAME|time]... [--keep DIR]

The games take about half an hour of one core in all, mostly for `hard`. Their matches are kept.
"""

import functools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bars import Bar, report_parts
from numpy.typing import NDArray
from scipy.stats import bootstrap

from hanafuda_agents import arena
from hanafuda_agents.luck.adjustment import luck_by_side
from hanafuda_env import Game, read_records

SEED = 1414  # not used for tuning
# The champion's matches against easy and against hard, and how many times fewer the adjusted rate must need.
GAMES: dict[str, tuple[int, int, int | None]] = {
    "koikoi": (2000, 1600, 6),
    "gostop": (640, 320, 3),
    "sakura": (640, 320, 3),
    "hachihachi": (720, 240, 3),
    "blumenkoenig": (480, 144, None),
    "gardening": (640, 160, None),
}
TIMED_DEALS = 8


def finished_matches(agents: list[str], game: str, matches: int, keep: Path) -> list[Game]:
    path = keep / "luck" / f"{game}-{'-'.join(agents)}.jsonl"
    arena(
        agents,
        game,
        matches=matches,
        seed=SEED,
        one_way=True,
        record=path,
        resume=path.exists(),
        progress=True,
    )
    return [record.final() for record in read_records(path)]


def ratio(raw: NDArray[np.float64], adjusted: NDArray[np.float64]) -> float:
    return float(raw.var() / adjusted.var())


def saving(game: str, keep: Path) -> Iterator[Bar]:
    """The matches needed for an interval go with the variance of a deal's mean over its seat rotation."""
    *counts, at_least = GAMES[game]
    for opponent, count in zip(("easy", "hard"), counts, strict=True):
        played = finished_matches(["champion", opponent], game, count, keep)
        setup = played[0].setup
        by_match = [
            (setup.share_of(one.scores, number % setup.sides), luck_by_side(one)[number % setup.sides])
            for number, one in enumerate(played)
        ]
        raw, luck = np.reshape(by_match, (-1, setup.sides, 2)).mean(axis=1).T
        low, high = bootstrap((raw, raw - luck), ratio, paired=True, random_state=0).confidence_interval
        rates = f"{raw.mean():.1%} raw, {(raw - luck).mean():.1%} adjusted, of {len(played):,}"
        note = f"{low:.1f} to {high:.1f}; {rates}"
        yield Bar(
            f"{game}, against {opponent}: times fewer matches", ratio(raw, raw - luck), at_least, note=note
        )


def added_time(keep: Path) -> Iterator[Bar]:
    """A deal's matches and their luck are timed in turns, so that a change of speed hits both."""
    for game in GAMES:
        playing = adjusting = 0.0
        for seed in range(TIMED_DEALS + 1):  # the first loads the kernels and fits the value function
            with tempfile.TemporaryDirectory() as folder:
                path, start = Path(folder, "matches.jsonl"), time.process_time()
                arena(["hard", "easy"], game, matches=1, seed=seed, one_way=True, workers=1, record=path)
                played, middle = [record.final() for record in read_records(path)], time.process_time()
            for one in played:
                luck_by_side(one)
            if seed:
                playing, adjusting = playing + middle - start, adjusting + time.process_time() - middle
        note = f"{1000 * adjusting / TIMED_DEALS / len(played):.0f} ms a match"
        yield Bar(f"{game}, hard against easy: % more time", 100 * adjusting / playing, at_most=10, note=note)


if __name__ == "__main__":
    report_parts(__doc__, {game: functools.partial(saving, game) for game in GAMES} | {"time": added_time})
