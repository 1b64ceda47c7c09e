"""Scoring agents on the shipped positions."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from hanafuda_agents.agent import Agent
from hanafuda_agents.error_rates.asking import answers
from hanafuda_agents.error_rates.positions import Floats, Positions, judged_setup, read_positions
from hanafuda_agents.error_rates.results import Comparison, ErrorRate, Loss, Mistake
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.loading import load
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_agents.players.search import without_search
from hanafuda_agents.tournament.arena import MAX_AGENTS, MAX_WORKERS, count_cores, labels_of
from hanafuda_env.envs.matches import Rows
from hanafuda_env.support.errors import HanafudaError, flag, whole
from hanafuda_env.support.seeds import resolve_seed

FEWEST_POSITIONS, MAX_WORST = 100, 1000
PHASES = "play", "pick_hand", "pick_stock", "decide"
STAGES = "turns 1-2", "turns 3-4", "turns 5-6", "turns 7-8"  # the seat's own, in the round
TURNS_PER_STAGE = 4  # of both seats


def error_rate(
    agent: Any,
    *,
    positions: int | None = None,
    worst: int = 10,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> ErrorRate:
    """The points of win rate that a fair agent's moves lose in a match of classic Koi-Koi.

    `agent` is anything that `load` takes. `positions` takes only so many of the shipped ones, and `worst`
    is how many mistakes to list. `workers` defaults to all cores, and does not change the result.
    """
    return compare([agent], positions, worst, seed, workers, progress).rates[0]


def compare(
    agents: Sequence[Any], positions: int | None, worst: int, seed: int, workers: int | None, progress: bool
) -> Comparison:
    """The same for several. All are loaded first, so that none is refused after a long wait."""
    whole("The number of agents", len(agents), 1, MAX_AGENTS)
    worst, seed = whole("worst", worst, 0, MAX_WORST), resolve_seed(seed)
    workers = count_cores() if workers is None else whole("workers", workers, 1, MAX_WORKERS)
    loaded = [_accepted(load(one)) for one in agents]
    shipped = read_positions()
    most = len(shipped.weights)
    count = most if positions is None else whole("positions", positions, FEWEST_POSITIONS, most)
    rates = []
    for agent, label in zip(loaded, labels_of(agents, loaded), strict=True):
        found = []
        with (
            progress_bar("positions", count, 0, flag("progress", progress), workers) as advance,
            contextlib.closing(answers(agent, shipped, np.arange(count), seed, workers)) as chunks,
        ):
            for chunk in chunks:
                found.append(chunk)
                advance(len(chunk[0]), label)
        actions, losses = map(np.concatenate, zip(*found, strict=True))
        rates.append(summarise(label, shipped, actions, losses, worst))
    return Comparison(rates)


def _accepted(agent: Agent) -> Agent:
    if agent.sees_all:
        raise HanafudaError(
            f"{agent.name} sees every card, so it has no error rate: moves are judged by what their player "
            "may know. Compare it in the arena."
        )
    network, setup = without_search(agent), judged_setup()
    trained = network.trained_for if isinstance(network, PolicyAgent) else None
    if trained and not (trained.spec == setup.spec and trained.rules.plays_like(setup.rules)):
        raise HanafudaError(
            f"{agent.name} was trained for {trained.spec.name} under {trained.rules.name} rules, and error "
            "rates are only for koikoi under classic rules. Compare it in the arena."
        )
    agent.prepare_for_setup(setup)
    return agent


def summarise(label: str, positions: Positions, actions: Rows, losses: Floats, worst: int) -> ErrorRate:
    """From an agent's actions and losses at the first positions."""
    samples, states = positions.weights[: len(losses)] * losses, positions.matches.states[: len(losses)]
    phases, stages = np.array(judged_setup().spec.phases)[states["phase"]], states["turn"] // TURNS_PER_STAGE
    return ErrorRate(
        **vars(Loss.mean_of(samples)),
        agent=label,
        positions=len(samples),
        by_phase={name: Loss.mean_of(samples * (phases == name)) for name in PHASES},
        by_stage={name: Loss.mean_of(samples * (stages == number)) for number, name in enumerate(STAGES)},
        worst=_worst(positions, actions, worst),
        samples=samples,
    )


def _worst(positions: Positions, actions: Rows, how_many: int) -> list[Mistake]:
    """By their cost less two standard errors, since the largest raw costs would favour the noisiest."""
    rows, matches = np.arange(len(actions)), positions.matches
    best = positions.best[rows]
    costs = positions.losses[rows, actions] - positions.losses[rows, best]
    errors = np.hypot(positions.errors[rows, actions], positions.errors[rows, best])
    sure_costs = costs - 2 * errors
    return [
        Mistake(
            position=row,
            action=int(actions[row]),
            best=int(best[row]),
            cost=float(costs[row]),
            cost_error=float(errors[row]),
            seed=int(matches.states["seed"][row]),
            moves=tuple(matches.moves[row, : matches.lengths[row]].tolist()),
        )
        for row in np.argsort(-sure_costs, kind="stable")[:how_many].tolist()
        if sure_costs[row] > 0
    ]
