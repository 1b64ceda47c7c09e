"""The manual's search in Python, beside the master: python benchmarks/own_search.py

Both decide the same positions in turns. It exits with 1 if an evaluation of the network costs the recipe over
three times what it costs the master.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from bars import Bar, report

import hanafuda_agents
from hanafuda_agents.networks.afterstates import kernels
from hanafuda_env import Game

PAGE = Path(__file__).parents[1] / "docs" / "guide" / "research.md"
SEED, MATCHES = 20261230, 4


def recipe() -> hanafuda_agents.Agent:
    (code,) = re.findall(r"```python\n(# lookahead.py\n.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    names: dict[str, Any] = {}
    exec(code, names)
    return hanafuda_agents.load(names["Lookahead"], seed=SEED)


def bars() -> Iterator[Bar]:
    agents = {"the recipe": recipe(), "master": hanafuda_agents.load("master", seed=SEED)}
    seconds, evaluations = dict.fromkeys(agents, 0.0), dict.fromkeys(agents, 0)
    evaluate, decisions = kernels.logits_and_values, 0

    def counted(*arguments: Any) -> Any:
        evaluations[name] += len(arguments[-1])
        return evaluate(*arguments)

    for agent in agents.values():  # to compile
        hanafuda_agents.self_play(agent, rounds=1, matches=1)
    with mock.patch.object(kernels, "logits_and_values", counted):
        for game in (Game(seed=SEED + number) for number in range(MATCHES)):
            while not game.is_over:
                for name, agent in agents.items():
                    start = time.process_time()
                    action = agent.act(game)
                    seconds[name] += time.process_time() - start
                game.step(action)
                decisions += 1
    costs = {name: 1e6 * seconds[name] / evaluations[name] for name in agents}
    for name, cost in costs.items():
        note = f"{evaluations[name] / decisions:,.0f} for each of {decisions} decisions"
        yield Bar(f"{name}: microseconds an evaluation", cost, note=note)
    yield Bar("the recipe's / master's", costs["the recipe"] / costs["master"], at_most=3)


if __name__ == "__main__":
    report(bars())
