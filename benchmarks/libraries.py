"""Other libraries' learners and search: python benchmarks/libraries.py [PART]...

All of it takes about twenty minutes on one core, and exits with 1 if a bar is missed.
"""

import functools
import math
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from bars import Bar, Parts, report_parts, win_rate

import hanafuda_agents
from hanafuda_agents import Agent
from hanafuda_env import Game, HanafudaError, View

SEED = 20261228  # never used for tuning
EXAMPLES = Path(__file__).parents[1] / "examples"
SPARE_TIME = 1.2  # ISMCTS is aimed this far above its share, so that noise does not leave it short

_spent: dict[str, list[float]] = defaultdict(list)  # CPU seconds of each move, by agent


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def example(name: str, most_seconds: float | None, least_won: float | None, _: Path) -> Iterator[Bar]:
    """The example at its default size, with its imports and its own small arena."""
    with tempfile.TemporaryDirectory() as folder:
        cpu, start = _children_cpu_seconds(), time.perf_counter()
        command = [sys.executable, str(EXAMPLES / f"{name}.py")]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise HanafudaError(f"{name}.py failed: {done.stderr.strip()[-500:]}")
        yield Bar(f"{name}: the whole command, s", time.perf_counter() - start, at_most=most_seconds)
        yield Bar("its CPU time, s", _children_cpu_seconds() - cpu)
        for opponent, bar in (("random", least_won), ("easy", None)):
            agents = [Path(folder, f"{name}.safetensors"), opponent]
            pair = hanafuda_agents.arena(agents, matches=2000, seed=SEED, workers=1).pairs[0]
            yield Bar(f"against {opponent}, % won", 100 * pair.win_rate, bar, note=win_rate(pair))


def stock(_: Path) -> Iterator[Bar]:
    names = runpy.run_path(str(EXAMPLES / "stock_maskable_ppo.py"))
    with tempfile.TemporaryDirectory() as folder:
        names["train"](200_000, path := str(Path(folder, "model.zip")))
        agents = [names["Maskable"](path), "random", "easy"]
        pairs = hanafuda_agents.arena(agents, matches=500, seed=SEED + 1, workers=1).pairs
    for pair, bar in zip(pairs, (80, None), strict=False):
        yield Bar(f"stock MaskablePPO against {pair.b}, % won", 100 * pair.win_rate, bar, note=win_rate(pair))


class Clocked(Agent):
    """Notes each move's CPU time. The arena's own clock also counts the time that other programs take."""

    def __init__(self, name: str) -> None:
        self.name, self.agent = name, hanafuda_agents.load(name)

    def choose(self, view: View) -> int:
        start = time.process_time()
        action = self.agent.choose(view)
        _spent[self.name].append(time.process_time() - start)
        return action


def _ms_a_move(name: str) -> float:
    return 1000 * fmean(_spent.pop(name))


def _ismcts(simulations: int) -> str:
    return f"hanafuda_agents.openspiel:ISMCTS,simulations={simulations}"


def _trial_ms(name: str) -> float:
    """The time a move at the decisions of two matches that easy plays."""
    agent, easy = Clocked(name), hanafuda_agents.load("easy", seed=0)
    agent.agent.act(Game(seed=0))  # so that nothing is left to load
    for game in (Game(seed=0), Game(seed=1)):
        while not game.is_over:
            agent.act(game)
            game.step(easy.act(game))
    return _ms_a_move(name)


def search(times: int, matches: int, least_won: float | None, _: Path) -> Iterator[Bar]:
    """hard against an ISMCTS that has at least `times` its CPU time a move."""
    wanted, simulations = SPARE_TIME * _trial_ms("hard"), 10
    while (taken := _trial_ms(_ismcts(simulations))) < wanted:
        simulations = math.ceil(simulations * wanted / taken)
    rival = _ismcts(times * simulations)
    agents = [Clocked("hard"), Clocked(rival)]
    pair = hanafuda_agents.arena(agents, matches=matches, seed=SEED, workers=1, progress=True).pairs[0]
    ours, theirs = _ms_a_move("hard"), _ms_a_move(rival)
    yield Bar("hard, CPU ms a move", ours)
    yield Bar(f"ISMCTS with {times * simulations} simulations, the same", theirs)
    yield Bar("ISMCTS's time over hard's", theirs / ours, at_least=times)
    yield Bar("hard against ISMCTS, % won", 100 * pair.win_rate, least_won, note=win_rate(pair))


if __name__ == "__main__":
    parts: Parts = {
        "sb3": functools.partial(example, "maskable_ppo", 300, 70),
        "stock": stock,
        "torchrl": functools.partial(example, "torchrl_ppo", None, None),
        "tianshou": functools.partial(example, "tianshou_ppo", None, None),
        "ismcts": functools.partial(search, 1, 200, 60),
        "ismcts-tenfold": functools.partial(search, 10, 32, None),
    }
    report_parts(__doc__, parts)
