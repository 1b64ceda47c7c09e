"""The solved games: python benchmarks/solver.py [PART]... [--keep DIR]

It takes about a quarter of an hour on one core, and 4 GiB. Times are CPU time. It needs the openspiel extra,
and exits with 1 if a bar is missed.
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from bars import Bar, children_peak_gib, report_parts
from open_spiel.python.algorithms.expected_game_score import policy_value
from open_spiel.python.algorithms.exploitability import nash_conv

import hanafuda_agents
from hanafuda_agents.openspiel import AgentPolicy
from hanafuda_agents.solver.exact import exploitability_in, fair_agent
from hanafuda_agents.solver.information_sets import reached_sets
from hanafuda_agents.solver.policies import plan_of
from hanafuda_agents.solver.sequence_form import best_response_value, dealers_value
from hanafuda_agents.solver.size import estimate_size
from hanafuda_agents.solver.solve import solve
from hanafuda_agents.solver.tree import Tree, build_tree
from hanafuda_env import View
from hanafuda_env.core.setup import make_setup
from hanafuda_env.envs.matches import Matches
from hanafuda_env.games.koikoi.state import DECIDE, KOIKOI, STOP
from hanafuda_env.openspiel import state_from

AGREEMENT = 1e-6
CFR_ITERATIONS = 50
SEED = 20261229
MATCHES = 200_000
TINY = {"rules": "tiny", "chance": "cards"}
# Months, hand and field, with the yaku of `small`.
CANDIDATES = (3, 3, 0), (3, 2, 2), (3, 2, 4), (4, 2, 0), (4, 2, 1), (4, 2, 2), (4, 2, 8), (4, 3, 0), (4, 3, 4)


class Tabular(hanafuda_agents.Agent):
    """A policy of OpenSpiel's as an agent."""

    def __init__(self, policy: Any) -> None:
        self.table = policy.policy_table()

    def policy(self, view: Any) -> Any:
        assert isinstance(view, View)
        actions, chances = zip(
            *self.table[state_from(view.sample(0), "cards").information_state_string()], strict=True
        )
        return np.bincount(actions, chances, view.setup.spec.num_actions)


def agreement(what: str, ours: float, theirs: float) -> Bar:
    return Bar(f"{what}: difference", abs(ours - theirs), at_most=AGREEMENT, note=f"{ours:.9f}, {theirs:.9f}")


def openspiel(keep: Path) -> Iterator[Bar]:
    """Each note has our figure, then OpenSpiel's."""
    game, path = pyspiel.load_game("hanafuda_koikoi", TINY), keep / "tiny.safetensors"
    standing = solve(make_setup("koikoi", "tiny"), path, AGREEMENT / 4)[-1]
    dealt_by_first = game.new_initial_state().child(0)
    yield agreement(
        "dealer's value", standing.value, policy_value(dealt_by_first, [AgentPolicy(game, path)] * 2)[0]
    )
    for name, agent in {"equilibrium": path, "random": "random", "easy": "easy"}.items():
        theirs = nash_conv(game, AgentPolicy(game, agent)) / 2
        yield agreement(
            f"exploitability of {name}", hanafuda_agents.exploitability(agent, rules="tiny"), theirs
        )


def cfr(keep: Path) -> Iterator[Bar]:
    start = time.process_time()
    game = pyspiel.load_game("cached_tree", {"game": {"name": "hanafuda_koikoi", **TINY}})
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(CFR_ITERATIONS):
        solver.evaluate_and_update_policy()
    average = solver.tabular_average_policy()
    theirs = pyspiel.nash_conv(game, average) / 2
    yield Bar(f"OpenSpiel's CFR+, {CFR_ITERATIONS} iterations, s", time.process_time() - start)
    yield agreement(
        "its exploitability", hanafuda_agents.exploitability(Tabular(average), rules="tiny"), theirs
    )


def small(keep: Path) -> Iterator[Bar]:
    path = keep / "small.safetensors"
    command = [sys.executable, "-m", "hanafuda_app", "solve", "small", "--out", str(path), "--json"]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    note = f"{found['iterations']} iterations; the dealer's value is {found['value']:.4f}"
    yield Bar("small: exploitability", found["exploitability"], at_most=0.001, note=note)
    yield Bar("small: seconds", used.ru_utime + used.ru_stime, at_most=600)
    yield Bar("small: peak memory, GiB", children_peak_gib(), at_most=4)
    yield Bar("small: the file, MB", path.stat().st_size / 1e6)


def sizes(keep: Path) -> Iterator[Bar]:
    for months, hand, field in CANDIDATES:
        rules = {"preset": "small", "months": [3, 8, 9, 1][:months], "hand_size": hand, "field_size": field}
        size = estimate_size(make_setup("koikoi", rules))
        what = f"{months} months, hand {hand}, field {field}: information sets"
        yield Bar(what, size.information_sets, note=f"{size.histories:.2g} histories")


def gain_by_seeing(tree: Tree, plans: list[Any]) -> float:
    """What the dealer's opponent gains by knowing the dealer's hand, and responding best to each."""
    hands = np.zeros(len(plans[0]), np.int64)
    for batch in reached_sets(tree, 0, 0, np.ones(len(hands))):
        hands[batch.places["first_sequence"]] = batch.states["hands"][:, 0] | batch.states["played"][:, 0]
    hands = hands[
        np.maximum.accumulate(np.where(hands, np.arange(len(hands)), 0))
    ]  # for all of a set's sequences
    scratch = np.empty(len(plans[1]))
    seeing = sum(
        best_response_value(tree, 1, plans[0] * (hands == one), scratch) for one in np.unique(hands)[1:]
    )
    return float(seeing + dealers_value(tree, *plans))


def calls_and_stops(agent: hanafuda_agents.Agent, tree: Tree) -> Iterator[tuple[str, float]]:
    """Of the decisions to stop or call, in self-play."""
    matches, calls, wins, ties = Matches(tree.setup, range(SEED, SEED + MATCHES)), 0, 0, 0
    while len(rows := np.flatnonzero(matches.player >= 0)):
        actions, decides = agent.act_in_matches(matches, rows), matches.states["phase"][rows] == DECIDE
        scored = matches.step(rows, actions).final_scores.any(axis=1)
        calls += (decides & (actions == KOIKOI)).sum()
        wins += (scored & (actions == STOP)).sum()
        ties += (~scored & (actions == STOP)).sum()
    for what, times in {"calls": calls, "stops for a win": wins, "stops for a tie": ties}.items():
        yield what, 100 * times / (calls + wins + ties)


def presets(keep: Path) -> Iterator[Bar]:
    for name in ("tiny", "small"):
        setup, path = make_setup("koikoi", name), keep / f"{name}.safetensors"
        if not path.exists():
            solve(setup, path)
        start = time.process_time()
        tree, agent = build_tree(setup), fair_agent(path, setup, SEED)
        yield Bar(
            f"{name}: information sets",
            tree.information_sets,
            note=f"built in {time.process_time() - start:.1f} s",
        )
        for what, share in calls_and_stops(agent, tree):
            yield Bar(f"{name}: % of decisions, {what}", share, at_least=5)
        plans = [plan_of(agent, tree, seat, 0) for seat in range(2)]
        yield Bar(f"{name}: gain by seeing the dealer's hand", gain_by_seeing(tree, plans), at_least=0.02)
        del plans
        for other in (agent, *(fair_agent(bot, setup, SEED) for bot in ("random", "easy", "champion"))):
            start = time.process_time()
            found = exploitability_in(tree, other)
            what = f"{name}: exploitability of {'the solution' if other is agent else other.name}"
            yield Bar(
                what,
                found,
                at_most=0.001 if other is agent else None,
                note=f"{time.process_time() - start:.1f} s",
            )


if __name__ == "__main__":
    report_parts(__doc__, {part.__name__: part for part in (openspiel, cfr, small, sizes, presets)})
