"""The error rate's speed, agreement with matches and precision: python benchmarks/error_rate.py [PART]...

All of it takes about 75 minutes of one core, most of it for master. It keeps each agent's losses, and it
exits with 1 if a bar is missed.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from bars import Bar, report_parts, win_rate

import hanafuda_agents
from hanafuda_agents.error_rates.asking import POSITIONS_PER_CHUNK, answers
from hanafuda_agents.error_rates.positions import read_positions
from hanafuda_agents.error_rates.results import Loss
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.games.koikoi.state import KOIKOI, STOP
from hanafuda_env.support.files import write_atomically

SEED = 20261228  # never used for tuning
POSITIONS_PER_FILE = 5 * POSITIONS_PER_CHUNK


class Slipping(hanafuda_agents.Agent):
    """The champion, with a share of its moves made by another agent."""

    def __init__(self, other: str, share: float) -> None:
        self.champion, self.other = hanafuda_agents.load("champion"), hanafuda_agents.load(other)
        self.share, self.name = share, f"champion, {share:.0%} {other}"

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        own, other = (agent.act_in_matches(matches, rows) for agent in (self.champion, self.other))
        return np.where(self.rng.random(len(rows)) < self.share, other, own)


class Stopping(hanafuda_agents.Agent):
    name = "champion, always stopping"

    def __init__(self) -> None:
        self.champion = hanafuda_agents.load("champion")

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        actions = self.champion.act_in_matches(matches, rows)
        return np.where(actions == KOIKOI, STOP, actions)


# Each with its number of matches against the champion. Those of master and hard are strength.py's.
AGENTS: tuple[tuple[Any, int], ...] = (
    ("hard", 0),
    ("champion,preset=japan", 16_000),
    ("hard,simulations=200", 4000),
    (Slipping("easy", 0.5), 16_000),
    (Slipping("random", 0.03), 16_000),
    (Stopping(), 16_000),
    ("easy", 16_000),
    (Slipping("random", 0.1), 16_000),
    (Slipping("random", 0.3), 2000),
    ("random", 2000),
)


def name_of(agent: Any) -> str:
    return agent if isinstance(agent, str) else str(agent.name)


def samples_of(agent: Any, keep: Path, count: int | None = None) -> Any:
    """`error_rate(agent, seed=SEED).samples`, or the first `count` of them, kept a part at a time."""
    positions, loaded, losses = read_positions(), hanafuda_agents.load(agent), []
    keep.mkdir(parents=True, exist_ok=True)
    count = count or len(positions.weights)
    for rows in np.split(np.arange(count), range(POSITIONS_PER_FILE, count, POSITIONS_PER_FILE)):
        path = keep / f"errors-{name_of(agent)}-{rows[0]}.json"
        if not path.exists():
            found = np.concatenate([lost for _, lost in answers(loaded, positions, rows, SEED, workers=1)])
            write_atomically(path, json.dumps(found.tolist()).encode())
        losses += json.loads(path.read_bytes())
    return positions.weights[:count] * losses


def bar_of(what: str, samples: Any) -> Bar:
    loss = Loss.mean_of(samples)
    return Bar(what, loss.per_match, note=f"{loss.low:.2f} to {loss.high:.2f}, {len(samples):,} positions")


def master(keep: Path) -> Iterator[Bar]:
    own = samples_of("master", keep)
    gain = samples_of("champion", keep) - own
    yield from (bar_of("master loses", own), bar_of("champion loses more", gain))
    difference = Loss.mean_of(gain)
    yield Bar("that interval's reach", difference.high - difference.per_match, at_most=0.25)
    yield Bar("its low end", difference.low, at_least=0)


def matches(keep: Path) -> Iterator[Bar]:
    """An agent that loses n points more than the champion should win n points under 50% against it."""
    champion = samples_of("champion", keep)
    yield bar_of("champion loses", champion)
    for agent, count in AGENTS:
        own = samples_of(agent, keep)
        yield from (bar_of(f"{name_of(agent)} loses", own), bar_of("  foretells, % won", 50 - own + champion))
        if count:
            pair = hanafuda_agents.arena([agent, "champion"], matches=count, seed=SEED).pairs[0]
            yield Bar("  wins, %", 100 * pair.win_rate, note=win_rate(pair))


def speed(keep: Path) -> Iterator[Bar]:
    """The whole command, the second time that it runs."""
    keep.mkdir(parents=True, exist_ok=True)
    for kind in "tables", "afterstates":
        path = keep / f"untrained-{kind}.safetensors"
        hanafuda_agents.save(hanafuda_agents.network("koikoi", kind=kind), path, game="koikoi")
        for _ in range(2):
            start, cpu_start = time.perf_counter(), sum(os.times()[2:4])
            command = [sys.executable, "-m", "hanafuda_app", "errors", str(path)]
            subprocess.run(command, check=True, capture_output=True)
        note = f"{sum(os.times()[2:4]) - cpu_start:.1f} s of CPU"
        yield Bar(
            f"scoring a network of the kind {kind}, s", time.perf_counter() - start, at_most=10, note=note
        )


if __name__ == "__main__":
    report_parts(__doc__, {"speed": speed, "matches": matches, "master": master})
