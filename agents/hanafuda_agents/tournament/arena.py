"""The round robin."""

import contextlib
import itertools
import json
import numbers
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent
from hanafuda_agents.jobs.cluster import connected
from hanafuda_agents.loading import load
from hanafuda_agents.networks.run_checkpoints import with_checkpoints
from hanafuda_agents.tournament.chunks import Job, chunks_of
from hanafuda_agents.tournament.journal import Journal, recorded_options
from hanafuda_agents.tournament.ratings import ratings_with_intervals
from hanafuda_agents.tournament.results import Results
from hanafuda_agents.tournament.rows import Entrant, Pair
from hanafuda_agents.tournament.schedule import run_schedule
from hanafuda_agents.tournament.seatings import Seating, plan_seatings
from hanafuda_agents.tournament.tally import Tally
from hanafuda_agents.tournament.workers import (
    CHUNKS_AHEAD,
    CHUNKS_AHEAD_OF_A_VERDICT,
    Outcomes,
    play_all,
    play_on,
)
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, brief, flag, whole
from hanafuda_env.support.files import PathLike, as_path, exclusive
from hanafuda_env.support.seeds import resolve_seed
from hanafuda_env.version import __version__

MATCHES = 200
MATCHES_TO_DECIDE = 200_000
MAX_MARGIN = 0.5
MAX_AGENTS = 64
MAX_MATCHES = 10_000_000  # in all
MAX_WORKERS = 256


def arena(
    agents: Iterable[Any],
    game: str = "koikoi",
    rules: RulesLike = None,
    *,
    players: int | None = None,
    rounds: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    luck_adjusted: bool = False,
    decide: float | None = None,
    mixed: bool = False,
    one_way: bool = False,
    workers: int | None = None,
    record: PathLike | None = None,
    resume: bool = False,
    progress: bool = False,
    cluster: str | None = None,
) -> Results:
    """Every pair of agents plays the same deals, each deal from every seat.

    `agents` holds anything that `load` takes, or a run's `checkpoints` folder for all that are in it.
    `matches` counts a seating's, 200 by default, rounded up to whole seat rotations.

    `luck_adjusted` adds win rates with the luck of the cards taken out. `decide` is a
    margin of win rate, such as 0.01: a pair then stops once one agent is better or they are level within it,
    and `matches` is only a cap. With more than two sides, each agent of a pair plays alone among copies of
    the other; with `one_way` only the one named first does, and `mixed` seats different agents together.

    `record` keeps every match, and with `resume` those already there are not played again. `workers`
    defaults to all cores, and `cluster` is a Ray cluster's address. Neither changes the result.
    """
    setup = make_setup(game, rules, players, rounds)
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise HanafudaError(f"agents is a list of two or more agents, not {brief(agents)}.")
    given = list(itertools.islice(with_checkpoints(agents), MAX_AGENTS + 1))
    whole("The number of agents", len(given), 2, MAX_AGENTS)
    at_once = None if workers is None else whole("workers", workers, 1, MAX_WORKERS)
    seed, luck_adjusted, margin = resolve_seed(seed), flag("luck_adjusted", luck_adjusted), _margin(decide)
    mixed = _can_mix(setup, flag("mixed", mixed), flag("one_way", one_way))
    if flag("resume", resume) and record is None:
        raise HanafudaError("To resume, name the record to go on with.")
    entrants = [load(one) for one in given]
    labels = labels_of(given, entrants)
    seatings = plan_seatings(setup, seed, labels, mixed, one_way)
    most, per_deal = MAX_MATCHES // len(seatings), seatings[0].matches_per_deal
    usual = MATCHES if margin is None else min(most, MATCHES_TO_DECIDE)
    deals = -(-whole("matches", usual if matches is None else matches, 1, most) // per_deal)
    for agent in entrants:
        agent.prepare_for_setup(setup)

    tally = Tally(labels, seatings, luck_adjusted, margin)
    with contextlib.ExitStack() as stack:
        machines, journal = stack.enter_context(connected(cluster)), None
        if record is not None:
            stack.enter_context(exclusive(as_path(record)))
            if resume:
                _take_recorded_generations(given, entrants, recorded_options(as_path(record)))
            identities = [_identity(label, one) for label, one in zip(labels, entrants, strict=True)]
            journal = Journal(as_path(record), seatings, deals, identities)
            journal.open(resume)
        ahead = CHUNKS_AHEAD if margin is None else CHUNKS_AHEAD_OF_A_VERDICT

        def play(jobs: Iterator[Job]) -> Outcomes:
            if machines:
                return play_on(machines, jobs, entrants, at_once or ahead * machines.cpus)
            return play_all(jobs, entrants, at_once or count_cores(), ahead)

        run_schedule(list(chunks_of(seatings, deals)), tally, journal, play, luck_adjusted, progress)

    rows = tally.rows()
    return Results(
        version=__version__,
        game=setup.spec.name,
        rules=setup.rules.name,
        players=setup.players,
        rounds=setup.rounds,
        seed=seed,
        matches=deals * per_deal,
        equal_share=1 / setup.sides,
        agents=_rated(entrants, labels, tally, list(rows.values()), seatings[0]),
        pairs=[pair for (a, b), (pair, _) in rows.items() if a < b],
        rule_values=setup.rules.to_dict(),
        reversed_pairs=[pair for (a, b), (pair, _) in rows.items() if a > b],
        luck_adjusted=luck_adjusted,
        decide=margin,
        mixed=mixed,
    )


def _margin(decide: object) -> float | None:
    if decide is None:
        return None
    if not isinstance(decide, numbers.Real) or not 0 < float(decide) < MAX_MARGIN:
        raise HanafudaError(
            f"decide is a margin of win rate above 0 and below {MAX_MARGIN}, "
            f"such as 0.01 for one point, not {brief(decide)}."
        )
    return float(decide)


def _can_mix(setup: Setup, mixed: bool, one_way: bool) -> bool:
    if mixed and one_way:
        raise HanafudaError(
            "A mixed table has no agent alone among copies of another, so it cannot be one way."
        )
    if mixed and setup.sides == 2:
        notice = f"This table of {setup.spec.title} has two sides, so mixing it changes nothing."
        warnings.warn(notice, HanafudaNotice, stacklevel=3)
    return mixed and setup.sides > 2


def count_cores() -> int:
    import joblib

    return int(joblib.cpu_count())


def _plain(options: Any) -> dict[str, Any]:
    plain: dict[str, Any] = json.loads(json.dumps(dict(options), default=str), parse_constant=str)
    return plain


def _identity(label: str, agent: Agent) -> list[object]:
    """As a record states it, which names no generation for the first."""
    options = _plain(agent.reported_options())
    if agent.generation_of_play() == 1:
        options.pop("generation", None)
    return [label, options, agent.weights_fingerprint()]


def _take_recorded_generations(
    given: Sequence[Any], agents: Sequence[Agent], recorded: Sequence[Any]
) -> None:
    """So that `champion` goes on in a record that the first generation began under that name."""
    for source, agent, options in zip(given, agents, recorded, strict=False):
        if agent is not source and "generation" not in options:
            agent.go_back_to_first_generation()


def labels_of(given: Sequence[Any], agents: Sequence[Agent]) -> list[str]:
    """Each agent as it was named, with a number where a name comes twice."""
    labels: list[str] = []
    for source, agent in zip(given, agents, strict=True):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else str(agent.name)
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        labels.append(next(label for label in itertools.chain([name], numbered) if label not in labels))
    return labels


def _rated(
    agents: Sequence[Agent],
    labels: Sequence[str],
    tally: Tally,
    rows: Sequence[tuple[Pair, NDArray[np.float64]]],
    seating: Seating,
) -> list[Entrant]:
    pairs, shares = zip(*rows, strict=True)
    ratings = ratings_with_intervals(labels, pairs, shares, seating.setup.sides, seating.mixed)
    speeds = [
        float(1000 * spent / made) if made else None
        for spent, made in zip(tally.seconds, tally.moves, strict=True)
    ]
    return [
        Entrant(label, _plain(agent.reported_options()), bool(agent.sees_all), rating, speed, low, high)
        for label, agent, (rating, low, high), speed in zip(labels, agents, ratings, speeds, strict=True)
    ]
