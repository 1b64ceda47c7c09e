"""The learners side by side: python benchmarks/learners.py [PART]... [--keep DIR]

`equal-time` takes about a quarter of an hour of one core. `cloning` needs the people's matches in the folder
that HANAFUDA_HUMAN_GAMES names. The runs are kept, and it exits with 1 if a bar is missed.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, report_parts, win_rate

import hanafuda_training
from hanafuda_app.records.importing import import_files
from hanafuda_env import HanafudaError

SEED = 100  # this and the next two were never used for tuning
CONFIGS = "quick", "mmd", "dmc", "td"
SETTINGS = {"cpu_seconds": 45, "threads": 1, "seed": SEED, "evaluation.final_matches": 2000}


def equal_time(keep: Path) -> Iterator[Bar]:
    folder = keep / "learners"
    found = hanafuda_training.sweep(CONFIGS, folder, SETTINGS, folder.exists(), seeds=3)
    yield Bar("runs that failed", len(found.failures), at_most=0)
    for mean in found.means:
        span = f"{mean.win_rate_low or 0:.1%} to {mean.win_rate_high or 1:.1%}"
        note = f"({span}) of {mean.matches:,}, after {mean.steps:,.0f} decisions"
        bar = 85 if mean.opponent == "random" else None
        yield Bar(f"{mean.cell} against {mean.opponent}, % won", 100 * mean.win_rate, bar, note=note)


def cloning(keep: Path) -> Iterator[Bar]:
    people, records, folder = os.environ.get("HANAFUDA_HUMAN_GAMES"), keep / "people.jsonl", keep / "clone"
    if not people or not import_files([Path(people)], records, force=True):
        raise HanafudaError("Name the folder of people's matches with HANAFUDA_HUMAN_GAMES.")
    settings = {"bc.records": records, "bc.held_out": 0.2, "rules": "japan", "seed": SEED, "threads": 1}
    run = hanafuda_training.train("bc", folder, settings, folder.exists())
    for kind, one in run.held_out.items():
        note = f"({one.low:.1%} to {one.high:.1%}), {one.agreed:,} of {one.decisions:,}"
        yield Bar(f"unseen {kind}, % the same", 100 * one.rate, note=note)
    for pair in run.pairs:
        yield Bar(f"the clone against {pair.b}, % won", 100 * pair.win_rate, note=win_rate(pair))


if __name__ == "__main__":
    report_parts(__doc__, {"equal-time": equal_time, "cloning": cloning})
