"""The networks with memory: python benchmarks/memory.py [PART]... [--keep DIR]

`gru` and `transformer` are timed runs on two cores. `against-none` trains `tables` and `gru` with three seeds
and plays them against each other, and `small` gives their exact exploitability there. Those two take about
half an hour of one core each. It exits with 1 if a bar is missed.
"""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, Parts, report_parts, win_rate
from learning import ARENA_SEED, train

import hanafuda_agents
import hanafuda_training

STEPS = {"gru": 8_000_000, "transformer": 2_000_000}
SMALL_STEPS = 2_000_000


def timed(kind: str, opponent: str, least_won: float, _: Path) -> Iterator[Bar]:
    with tempfile.TemporaryDirectory() as warm_up, tempfile.TemporaryDirectory() as folder:
        train(
            "quick",
            warm_up,
            f"network.kind={kind}",
            "steps=1",
            "ppo.num_envs=8",
            "evaluation.final_matches=2",
        )
        seconds = train("quick", folder, f"network.kind={kind}", f"steps={STEPS[kind]}", "seed=1")
        pair = hanafuda_agents.arena([folder, opponent], matches=10_000, seed=ARENA_SEED).pairs[0]
    yield Bar(f"{kind}: the whole command, s", seconds, at_most=600)
    yield Bar(f"its low end against {opponent}, %", 100 * pair.win_rate_low, least_won, note=win_rate(pair))


def against_none(keep: Path) -> Iterator[Bar]:
    out, settings = keep / "memory", {"steps": STEPS["gru"], "threads": 1, "seed": 1}
    grid = {"network.kind": ["gru", "tables"]}
    found = hanafuda_training.sweep("quick", out, settings, out.exists(), grid=grid, seeds=3)
    for mean in found.means:
        note = f"{mean.win_rate_low:.1%} to {mean.win_rate_high:.1%}"
        yield Bar(f"{mean.cell} against {mean.opponent}, % won", 100 * mean.win_rate, note=note)
    for pair in found.head_to_head:
        note = f"{pair.win_rate_low:.1%} to {pair.win_rate_high:.1%} of {pair.matches:,}"
        yield Bar(f"{pair.a} against {pair.b}, % won", 100 * pair.win_rate, note=note)


def small(keep: Path) -> Iterator[Bar]:
    for kind in "tables", "gru":
        out = keep / f"small-{kind}"
        settings = {"rules": "small", "network.kind": kind, "steps": SMALL_STEPS, "seed": 1}
        run = hanafuda_training.train(
            "tiny", out, settings | {"evaluation.exploitability": False}, resume=out.exists()
        )
        exact = hanafuda_agents.exploitability(run.checkpoint, rules="small", progress=True)
        yield Bar(f"{kind} on small: exploitability", exact)


if __name__ == "__main__":
    parts: Parts = {
        "gru": functools.partial(timed, "gru", "easy", 50),
        "transformer": functools.partial(timed, "transformer", "random", 90),
        "against-none": against_none,
        "small": small,
    }
    report_parts(__doc__, parts)
