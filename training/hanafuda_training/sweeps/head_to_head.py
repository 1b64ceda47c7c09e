"""A sweep's cells against each other.

Each run meets one run of the other cell, so the meetings are independent and vary with both cells' seeds.
"""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import hanafuda_agents
from hanafuda_agents.jobs.processes import worker_pool
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.tournament.rows import Pair
from hanafuda_env.core.setup import Setup
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import explained, is_file, open_text, write_atomically
from hanafuda_env.support.schema import Schema, Whole, check_format
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.config.schema import Config
from hanafuda_training.run.folder import RunFolder
from hanafuda_training.sweeps.summaries import Failure, HeadToHead, over_seeds

MEETINGS_FORMAT = 1
MEETINGS_NAME = "meetings.json"
MAX_ROUND_ROBIN = 8  # cells; more meet only the first, which was chosen before any result was seen
MATCHES_WORTH_A_POOL = 20_000  # fewer are played before its processes have started


@dataclass(frozen=True)
class TrainedCell:
    label: str
    config: Config
    runs: dict[
        int, Path
    ]  # the folders of those with a result and a checkpoint, by their seed less the config's


@dataclass(frozen=True)
class _Meeting:
    a: TrainedCell
    b: TrainedCell
    run: int


class _Stored(Schema):
    format: Whole = MEETINGS_FORMAT
    meetings: dict[str, Pair]


def _opponents(cells: Sequence[TrainedCell]) -> list[tuple[TrainedCell, TrainedCell]]:
    """Only cells that were trained for the same table can meet fairly."""
    groups: list[tuple[Setup, list[TrainedCell]]] = []
    for cell in cells:
        setup = cell.config.setup()
        if group := next((members for other, members in groups if other == setup), None):
            group.append(cell)
        else:
            groups.append((setup, [cell]))
    pairs: list[tuple[TrainedCell, TrainedCell]] = []
    for _, (first, *others) in groups:
        few = len(others) < MAX_ROUND_ROBIN
        pairs += itertools.combinations([first, *others], 2) if few else [(first, one) for one in others]
    return pairs


def _key(meeting: _Meeting) -> str:
    """It changes with either checkpoint, as when a run is trained further."""
    digest = hashlib.blake2b(str(meeting.run).encode(), digest_size=16)
    for cell in (meeting.a, meeting.b):
        checkpoint = RunFolder(cell.runs[meeting.run]).latest
        with explained("read", checkpoint):
            digest.update(cell.label.encode(errors="replace") + checkpoint.read_bytes())
    return digest.hexdigest()


def _load(cell: TrainedCell, run: int) -> hanafuda_agents.Agent:
    network = cell.config.network
    agent = hanafuda_agents.load(cell.runs[run], network=None if network.shape else network.kind)
    agent.name = cell.label
    return agent


def _play(meeting: _Meeting) -> Pair | HanafudaError:
    config, setup = meeting.a.config, meeting.a.config.setup()
    try:
        return hanafuda_agents.arena(
            [_load(meeting.a, meeting.run), _load(meeting.b, meeting.run)],
            setup.spec.name,
            setup.rules,
            players=setup.players,
            rounds=setup.rounds,
            matches=config.evaluation.final_matches,
            seed=derive_seed(config.seed + meeting.run, "head to head"),
            mixed=setup.sides > 2,
            workers=1,
        ).pairs[0]
    except HanafudaError as error:
        return error


def _play_all(meetings: Sequence[_Meeting], workers: int) -> Generator[Pair | HanafudaError, None, None]:
    if workers < 2 or sum(one.a.config.evaluation.final_matches for one in meetings) < MATCHES_WORTH_A_POOL:
        yield from map(_play, meetings)
        return
    with worker_pool(min(workers, len(meetings))) as submit:
        yield from (future.result() for future in [submit(_play, meeting) for meeting in meetings])


def _read(path: Path) -> dict[str, Pair]:
    if not is_file(path):
        return {}
    with open_text(path) as file:
        text = file.read()
    try:
        stored = json.loads(text)
        check_format(str(path), stored["format"], MEETINGS_FORMAT)
    except HanafudaError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise HanafudaError(f"{path} is damaged. Remove it and resume, to play its matches again.") from None
    return _Stored.parse(stored, str(path)).meetings


def _over_runs(a: TrainedCell, b: TrainedCell, pairs: Sequence[Pair]) -> HeadToHead:
    rates, equal = over_seeds(pairs), 1 / a.config.setup().sides
    # What a wins above an equal share, b wins below it.
    low, high = (None if rate is None else 2 * (rate - equal) for rate in rates[1:])
    matches = sum(pair.matches for pair in pairs)
    return HeadToHead(a.label, b.label, len(pairs), matches, *rates, 2 * (rates[0] - equal), low, high)


def compare_cells(
    cells: Sequence[TrainedCell], folder: Path, workers: int, progress: bool
) -> tuple[list[HeadToHead], list[Failure]]:
    """Plays the meetings that the sweep's folder does not hold yet, and adds them to it."""
    played, failures = _read(folder / MEETINGS_NAME), []
    planned: list[tuple[TrainedCell, TrainedCell, dict[str, _Meeting]]] = []
    for a, b in _opponents(cells):
        meetings = [_Meeting(a, b, run) for run in a.runs if run in b.runs]
        planned.append((a, b, {_key(meeting): meeting for meeting in meetings}))
    to_do = {key: one for _, _, own in planned for key, one in own.items() if key not in played}
    with (
        progress_bar("meetings", len(to_do), 0, progress and bool(to_do), workers) as advance,
        contextlib.closing(_play_all(list(to_do.values()), workers)) as outcomes,
    ):
        try:
            for (key, meeting), outcome in zip(to_do.items(), outcomes, strict=True):
                if isinstance(outcome, HanafudaError):
                    error = f"It could not play {meeting.b.label}. {outcome}"
                    failures.append(Failure(meeting.a.label, meeting.a.config.seed + meeting.run, error))
                else:
                    played[key] = outcome
                advance(1, f"{meeting.a.label} v {meeting.b.label}")
        finally:
            if to_do:
                stored = {
                    "format": MEETINGS_FORMAT,
                    "meetings": {key: one.to_dict() for key, one in played.items()},
                }
                write_atomically(folder / MEETINGS_NAME, json.dumps(stored).encode() + b"\n")
    found = [(a, b, [played[key] for key in own if key in played]) for a, b, own in planned]
    return [_over_runs(a, b, pairs) for a, b, pairs in found if pairs], failures
