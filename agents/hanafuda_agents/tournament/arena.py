"""The round robin."""

import contextlib
import itertools
import json
import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hanafuda_agents.agent import Agent
from hanafuda_agents.jobs.cluster import connected
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.loading import load
from hanafuda_agents.tournament import statistics
from hanafuda_agents.tournament.chunks import DEALS_PER_CHUNK, Chunk, Outcome
from hanafuda_agents.tournament.journal import Journal
from hanafuda_agents.tournament.results import Results
from hanafuda_agents.tournament.rows import Entrant, Pair
from hanafuda_agents.tournament.workers import play_all, play_on
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaError, brief, flag, whole
from hanafuda_env.support.files import PathLike, as_path, exclusive
from hanafuda_env.support.seeds import resolve_seed
from hanafuda_env.version import __version__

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
    matches: int = 200,
    seed: int = 0,
    workers: int | None = None,
    record: PathLike | None = None,
    resume: bool = False,
    progress: bool = False,
    cluster: str | None = None,
) -> Results:
    """Every pair of agents plays the same deals, each deal from every seat.

    `agents` holds anything that `load` takes. `matches` counts a pair's, rounded up to whole seat
    rotations. `workers` defaults to all cores, and does not change the result. `record` keeps every
    match, and with `resume` those already there are not played again. `cluster` is the address of a Ray
    cluster to play on, which does not change the result either.
    """
    setup = make_setup(game, rules, players, rounds)
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise HanafudaError(f"agents is a list of two or more agents, not {brief(agents)}.")
    given = list(itertools.islice(agents, MAX_AGENTS + 1))
    pairs = list(itertools.combinations(range(whole("The number of agents", len(given), 2, MAX_AGENTS)), 2))
    deals = -(-whole("matches", matches, 1, MAX_MATCHES // len(pairs)) // setup.sides)
    at_once = None if workers is None else whole("workers", workers, 1, MAX_WORKERS)
    seed = resolve_seed(seed)
    if flag("resume", resume) and record is None:
        raise HanafudaError("To resume, name the record to go on with.")
    entrants = [load(one) for one in given]
    for agent in entrants:
        agent.prepare_for_setup(setup)
    labels = _labels(given, entrants)
    chunks = [
        Chunk(setup, seed, (a, b), (labels[a], labels[b]), range(start, min(deals, start + DEALS_PER_CHUNK)))
        for a, b in pairs
        for start in range(0, deals, DEALS_PER_CHUNK)
    ]

    with contextlib.ExitStack() as stack:
        machines, journal, outcomes = stack.enter_context(connected(cluster)), None, []
        if record is not None:
            stack.enter_context(exclusive(as_path(record)))
            identities = [
                [label, _plain(one.reported_options()), one.weights_fingerprint()]
                for label, one in zip(labels, entrants, strict=True)
            ]
            settings = {"seed": seed, "matches": deals * setup.sides, "entrants": identities}
            journal = Journal(as_path(record), settings)
            outcomes = journal.open(chunks, resume)
        left = chunks[len(outcomes) :]
        total = len(pairs) * deals * setup.sides
        bar = stack.enter_context(
            progress_bar("matches", total, sum(len(one.scores) for one in outcomes), progress)
        )
        if machines:
            played = play_on(machines, left, entrants, at_once, journal is not None)
        else:
            played = play_all(left, entrants, at_once or count_cores(), journal is not None)
        stack.callback(played.close)
        for chunk, outcome in zip(left, played, strict=True):
            if journal:
                journal.add(chunk, outcome)
            outcomes.append(Outcome(outcome.scores, outcome.seconds, outcome.moves))
            bar(len(chunk.matches), " v ".join(chunk.labels))
    return _summarise(setup, seed, entrants, labels, chunks, outcomes)


def count_cores() -> int:
    import joblib

    return int(joblib.cpu_count())


def _plain(options: Any) -> dict[str, Any]:
    plain: dict[str, Any] = json.loads(json.dumps(dict(options), default=str), parse_constant=str)
    return plain


def _labels(given: Sequence[Any], agents: Sequence[Agent]) -> list[str]:
    """Each agent as it was named, with a number where a name comes twice."""
    labels: list[str] = []
    for source, agent in zip(given, agents, strict=True):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else str(agent.name)
        numbered = (f"{name} #{number}" for number in itertools.count(2))
        labels.append(next(label for label in itertools.chain([name], numbered) if label not in labels))
    return labels


def _summarise(
    setup: Setup,
    seed: int,
    agents: list[Agent],
    labels: list[str],
    chunks: list[Chunk],
    outcomes: list[Outcome],
) -> Results:
    seconds, moves = np.zeros(len(agents)), np.zeros(len(agents))
    pairs = {}
    for (a, b), group in itertools.groupby(zip(chunks, outcomes, strict=True), lambda both: both[0].pair):
        own = [outcome for _, outcome in group]
        seconds[[a, b]] += np.sum([outcome.seconds for outcome in own], axis=0)
        moves[[a, b]] += np.sum([outcome.moves for outcome in own], axis=0)
        scores = np.concatenate([outcome.scores for outcome in own])[:, : setup.sides]
        shares, margins = statistics.shares_and_margins(scores, np.arange(len(scores)) % setup.sides)
        low, high = statistics.interval(shares.reshape(-1, setup.sides).mean(axis=1))
        pairs[a, b] = Pair(
            labels[a], labels[b], len(scores), float(shares.mean()), low, high, float(margins.mean())
        )
    results = {key: (pair.win_rate, pair.matches) for key, pair in pairs.items()}
    ratings = statistics.ratings(len(agents), results, setup.sides)
    entrants = [
        Entrant(
            label,
            _plain(agent.reported_options()),
            bool(agent.sees_all),
            rating,
            float(1000 * spent / made) if made else None,
        )
        for label, agent, rating, spent, made in zip(labels, agents, ratings, seconds, moves, strict=True)
    ]
    return Results(
        version=__version__,
        game=setup.spec.name,
        rules=setup.rules.name,
        players=setup.players,
        rounds=setup.rounds,
        seed=seed,
        matches=pairs[0, 1].matches,
        equal_share=1 / setup.sides,
        agents=entrants,
        pairs=list(pairs.values()),
        rule_values=setup.rules.to_dict(),
    )
