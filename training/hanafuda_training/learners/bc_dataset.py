"""Recorded decisions to clone, and the matches that are kept out of sight for the score."""

import hashlib
import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_env import Record, read_records
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import States
from hanafuda_env.support.errors import HanafudaError, found_in, unknown
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.config.learners import BC

MAX_DECISIONS = 20_000_000  # about 5 GB
MAX_HELD_OUT = 200  # matches


@dataclass(frozen=True)
class Lessons:
    """The decisions that had a choice."""

    states: States
    actions: NDArray[np.int64]
    results: NDArray[np.float32]  # what the match's end paid the mover, by `win`; NaN if it is unfinished

    def fingerprint(self) -> str:
        return hashlib.blake2b(self.actions.tobytes(), digest_size=6).hexdigest()


def names_of(record: Record) -> list[str]:
    names = record.info.get("agents")
    return list(map(str, names)) if isinstance(names, list) and len(names) == record.players else []


def teachers_of(record: Record, table: BC) -> Sequence[int]:
    """The seats whose moves are learnt."""
    wanted = {name.strip().casefold() for name in table.agents}
    named = [seat for seat, name in enumerate(names_of(record)) if name.strip().casefold() in wanted]
    return named if wanted else range(record.players)


def _records(setup: Setup, table: BC) -> Iterator[tuple[str, Record]]:
    for path in table.records:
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


def split(setup: Setup, table: BC) -> set[int]:
    """The keys of the deals that are held out. They do not depend on the seed or on the matches' order."""
    deals: Counter[int] = Counter()
    names: set[str] = set()
    for _, record in _records(setup, table):
        names.update(names_of(record))
        if teachers_of(record, table):
            deals[_deal_key(record)] += 1
    for name in table.agents:
        if name.strip().casefold() not in {one.strip().casefold() for one in names}:
            raise unknown("name in bc.agents,", name, sorted(names))
    held, room = set(), min(MAX_HELD_OUT, math.ceil(round(table.held_out * deals.total(), 6)))
    for key in heapq.nsmallest(min(room, len(deals) - 1), deals):
        if room > 0:
            held.add(key)
            room -= deals[key]
    return held


def _pack(setup: Setup, states: bytearray, actions: list[int], results: list[float]) -> Lessons:
    return Lessons(
        np.frombuffer(states, setup.spec.state), np.array(actions, np.int64), np.array(results, np.float32)
    )


def read_lessons(setup: Setup, table: BC) -> tuple[Lessons, Lessons, list[Record]]:
    """Those to learn from; then those of the held-out matches, and these matches."""
    if not table.records:
        raise HanafudaError("The bc learner needs match records: set bc.records to a file of them.")
    held, unseen = split(setup, table), []
    sides: list[tuple[bytearray, list[int], list[float]]] = [(bytearray(), [], []) for _ in range(2)]
    for place, record in _records(setup, table):
        if not (seats := teachers_of(record, table)):
            continue
        states, actions, results = sides[is_held := _deal_key(record) in held]
        unseen += [record] * is_held
        movers, moves = [], iter(record.actions)
        with found_in(place):
            for game in record.replay_in_place():
                action = next(moves, None)
                if action is not None and game.player in seats and len(game.legal_actions()) > 1:
                    states += game.states.tobytes()
                    actions.append(action)
                    movers.append(game.mover)
        paid = game.last_rewards(True) if game.is_over else [np.nan] * setup.players
        results += [paid[seat] for seat in movers]
        if len(actions) > MAX_DECISIONS:
            raise HanafudaError(f"bc.records holds more than the limit of {MAX_DECISIONS:,} decisions.")
    if not sides[0][1]:
        raise HanafudaError("bc.records holds no decision to learn from.")
    return _pack(setup, *sides[0]), _pack(setup, *sides[1]), unseen
