"""The config's `opponents`, as one agent that is another member in each match."""

import copy
from collections.abc import Sequence

import numpy as np
from torch import nn

import hanafuda_agents
from hanafuda_agents import Agent
from hanafuda_agents.players.network import NetworkAgent, from_network
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.support.seeds import derive_seed, resolve_seed
from hanafuda_training.config.opponents import PAST, SELF, Opponent
from hanafuda_training.rollouts.seats import LearnerSeats, match_draws


class PastSelves(Agent):
    """Frozen copies of the learning network. Each match is played by one of them."""

    def __init__(self, size: int, observation_version: int) -> None:
        self.members: list[NetworkAgent] = []
        self.added = 0
        self.greedy = False
        self._size, self._version = size, observation_version

    def add(self, network: nn.Module) -> None:
        """Once the pool is full it takes the oldest's place, so that the others keep their matches."""
        frozen = from_network(copy.deepcopy(network).eval(), version=self._version)
        frozen.name, place = "a past self", self.added % self._size
        self.members[place : place + 1] = [frozen]
        self.added += 1

    def reseed(self, seed: int | None) -> None:
        _reseed_all(self.members, seed)

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        for member in self.members:
            member.greedy = self.greedy
        return _ask(self.members, matches.states["seed"][rows] % len(self.members), matches, rows)


class League(Agent):
    """It is not asked in the matches that were drawn for self-play, where the learner has every seat."""

    def __init__(self, opponents: Sequence[Opponent], past_selves: PastSelves) -> None:
        total = sum(one.weight for one in opponents)
        others = [one for one in opponents if one.agent != SELF]
        self.self_play_share = sum(one.weight for one in opponents if one.agent == SELF) / total
        self.past_selves = past_selves if any(one.agent == PAST for one in others) else None
        self._members = [
            past_selves if one.agent == PAST else hanafuda_agents.load(one.agent) for one in others
        ]
        self._lowest_draws = (
            self.self_play_share + np.cumsum([0, *(one.weight for one in others)])[:-1] / total
        )

    def prepare_for_setup(self, setup: Setup) -> None:
        for member in self._members:
            member.prepare_for_setup(setup)

    def reseed(self, seed: int | None) -> None:
        _reseed_all(self._members, seed)

    def weights_fingerprint(self) -> str:
        return ",".join(member.weights_fingerprint() for member in self._members)

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        drawn = self._lowest_draws.searchsorted(match_draws(matches, rows), "right") - 1
        return _ask(self._members, drawn, matches, rows)


def seats_against(opponent: Agent | None, setup: Setup, envs: int, pool_share: float = 0) -> LearnerSeats:
    """Without an opponent, a past self of PPO's pool plays in `pool_share` of the environments."""
    if opponent is None:
        return LearnerSeats.against_others(setup, envs, round(pool_share * envs))
    share = opponent.self_play_share if isinstance(opponent, League) else 0
    return LearnerSeats.against_others(setup, envs, envs, share)


def _reseed_all(members: Sequence[Agent], seed: int | None) -> None:
    for place, member in enumerate(members):
        member.reseed(derive_seed(resolve_seed(seed), place))


def _ask(members: Sequence[Agent], drawn: Rows, matches: Matches, rows: Rows) -> Rows:
    """The action of the member that each row has drawn."""
    actions = np.empty(len(rows), np.int64)
    for place in np.unique(drawn):
        actions[drawn == place] = members[place].act_in_matches(matches, rows[drawn == place])
    return actions
