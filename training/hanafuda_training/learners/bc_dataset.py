"""Recorded decisions to clone, and the matches that are held out for the score."""

import hashlib
import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hanafuda_env import Record, read_records
from hanafuda_env.core.setup import Histories, Setup
from hanafuda_env.envs.matches import States
from hanafuda_env.support.errors import HanafudaError, found_in, unknown
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.config.learners import BC

MAX_DECISIONS = 20_000_000  # about 5 GB, and at least 10 more with histories
MAX_HELD_OUT = 200  # matches


@dataclass(frozen=True)
class Dataset:
    """The decisions that had a choice."""

    states: States  # [D]
    actions: NDArray[np.int64]  # [D]
    results: NDArray[np.float32]  # [D] what the match's end paid the mover, by `win`; NaN if it is unfinished
    histories: Histories  # [D], or none unless they were asked for

    def fingerprint(self) -> str:
        return hashlib.blake2b(self.actions.tobytes(), digest_size=6).hexdigest()


def _agent_names(record: Record) -> list[str]:
    names = record.info.get("agents")
    return list(map(str, names)) if isinstance(names, list) and len(names) == record.players else []


def cloned_seats(record: Record, settings: BC) -> Sequence[int]:
    """The seats whose moves are learnt."""
    wanted = {name.strip().casefold() for name in settings.agents}
    named = [seat for seat, name in enumerate(_agent_names(record)) if name.strip().casefold() in wanted]
    return named if wanted else range(record.players)


def _records(setup: Setup, settings: BC) -> Iterator[tuple[str, Record]]:
    for path in settings.records:
        for number, record in enumerate(read_records(path), start=1):
            place = f"{path}, match {number}"
            if (record.game, record.players) != (setup.spec.name, setup.players):
                raise HanafudaError(
                    f"{place} is {record.game} for {record.players}, unlike the config. "
                    f'Set game = "{record.game}" and players = {record.players}.'
                )
            if not record.rules.plays_like(setup.rules):
                raise HanafudaError(
                    f"{place} was played under {record.rules.name} rules. Set the config's rules to those."
                )
            yield place, record


def _deal_key(record: Record) -> int:
    """Alike for the matches of one deal, which an arena plays from every seat."""
    return derive_seed(0, "held out", str(record.deals[0].get("stock")))


def _held_out_deals(setup: Setup, settings: BC) -> set[int]:
    """The keys of the deals that are held out. They do not depend on the seed or on the matches' order."""
    deals: Counter[int] = Counter()
    names: set[str] = set()
    for _, record in _records(setup, settings):
        names.update(_agent_names(record))
        if cloned_seats(record, settings):
            deals[_deal_key(record)] += 1
    for name in settings.agents:
        if name.strip().casefold() not in {one.strip().casefold() for one in names}:
            raise unknown("name in bc.agents,", name, sorted(names))
    held, room = set(), min(MAX_HELD_OUT, math.ceil(round(settings.held_out * deals.total(), 6)))
    for key in heapq.nsmallest(min(room, len(deals) - 1), deals):
        if room > 0:
            held.add(key)
            room -= deals[key]
    return held


@dataclass
class _Decisions:
    """A dataset while it is being read."""

    with_histories: bool
    states: bytearray = field(default_factory=bytearray)
    histories: bytearray = field(default_factory=bytearray)
    actions: list[int] = field(default_factory=list)
    results: list[float] = field(default_factory=list)

    def add(self, record: Record, seats: Sequence[int]) -> None:
        movers, moves = [], iter(record.actions)
        for game in record.replay_in_place():
            action = next(moves, None)
            if action is not None and game.player in seats and len(game.legal_actions()) > 1:
                self.states += game.states.tobytes()
                if self.with_histories:
                    self.histories += game.histories().tobytes()
                self.actions.append(action)
                movers.append(game.mover)
        paid = game.last_rewards(True) if game.is_over else [np.nan] * record.players
        self.results += [paid[seat] for seat in movers]

    def to_dataset(self, setup: Setup) -> Dataset:
        states = np.frombuffer(self.states, setup.spec.state)
        like = setup.new_histories(0)
        histories = np.frombuffer(self.histories, like.dtype).reshape(-1, *like.shape[1:])
        return Dataset(
            states, np.array(self.actions, np.int64), np.array(self.results, np.float32), histories
        )


def read_datasets(
    setup: Setup, settings: BC, with_histories: bool = False
) -> tuple[Dataset, Dataset, list[Record]]:
    """The training set, the held-out set, and the matches that the held-out set comes from."""
    if not settings.records:
        raise HanafudaError("The bc learner needs match records: set bc.records to a file of them.")
    held_out_deals = _held_out_deals(setup, settings)
    training, held_out, held_out_matches = _Decisions(with_histories), _Decisions(with_histories), []
    for place, record in _records(setup, settings):
        if not (seats := cloned_seats(record, settings)):
            continue
        decisions = training
        if _deal_key(record) in held_out_deals:
            decisions = held_out
            held_out_matches.append(record)
        with found_in(place):
            decisions.add(record, seats)
        if len(decisions.actions) > MAX_DECISIONS:
            raise HanafudaError(f"bc.records holds more than the limit of {MAX_DECISIONS:,} decisions.")
    if not training.actions:
        raise HanafudaError("bc.records holds no decision to learn from.")
    return training.to_dataset(setup), held_out.to_dataset(setup), held_out_matches
