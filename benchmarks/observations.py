"""The batch's speed with each observation version, on one core: python benchmarks/observations.py

It exits with 1 if version 1 has under a quarter of version 0's speed in Koi-Koi, or version 2 under a third.
"""

from collections.abc import Iterator

from bars import Bar, report
from speed import batch, median_speeds, on_one_core

from hanafuda_env.core.registry import GAMES


def bars() -> Iterator[Bar]:
    with on_one_core():
        for game in GAMES:
            speeds = median_speeds({str(version): batch(game=game, version=version) for version in range(3)})
            for version, least in ("1", 1 / 4 if game == "koikoi" else None), ("2", 1 / 3):
                note = f"{speeds[version] / 1e6:.2f} M decisions/s"
                yield Bar(
                    f"{game}: version {version} / version 0", speeds[version] / speeds["0"], least, note=note
                )


if __name__ == "__main__":
    report(bars())
