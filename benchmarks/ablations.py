"""One change at a time to a short run on one core: python benchmarks/ablations.py [PART]... [--keep DIR]

Each part takes one to two minutes. The runs are kept, so it goes on where it stopped.
"""

import functools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bars import Bar, report_parts, win_rate

import hanafuda_training

SHARED: dict[str, Any] = {
    "seed": 11,  # not used for tuning
    "threads": 1,
    "steps": 3_200_000,
    "evaluation": {"every": 0, "final_opponents": ["easy"], "final_matches": 20_000},
}
RUNS: dict[str, tuple[str, dict[str, Any]]] = {
    "td": ("td", {}),
    "td-hotter": ("td", {"td.temperature": 0.04}),
    "td-colder": ("td", {"td.temperature": 0.0005}),
    "ppo": ("ppo-minute", {}),
    "ppo-critic": ("ppo-minute", {"ppo.critic": "state"}),
    "ppo-entropy": ("ppo-minute", {"ppo.entropy": 0.2, "ppo.final_entropy": 0.05}),
    "tables": ("quick", {}),
    "tables-critic": ("quick", {"ppo.critic": "state"}),
    "mlp": ("quick", {"network.kind": "mlp"}),
}


def measure(name: str, keep: Path) -> Iterator[Bar]:
    (config, changes), folder, start = RUNS[name], keep / "ablations" / name, time.process_time()
    is_new = not folder.exists()
    pair = hanafuda_training.train(config, folder, SHARED | changes, resume=not is_new).pairs[0]
    cost = f", {time.process_time() - start:.0f} s with the matches" if is_new else ""
    yield Bar(f"{name} against easy, % won", 100 * pair.win_rate, note=win_rate(pair) + cost)


if __name__ == "__main__":
    report_parts(__doc__, {name: functools.partial(measure, name) for name in RUNS})
