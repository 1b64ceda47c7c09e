"""What every learner has: a network, a count of decisions, and the update around its `learn`."""

import contextlib
import pkgutil
import time
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import nn

import hanafuda_agents
from hanafuda_agents.analysis.agreement import Agreement
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.networks.base import is_built_in
from hanafuda_agents.networks.checkpoints import write_checkpoint
from hanafuda_agents.networks.devices import seeded_generators
from hanafuda_agents.players.network import from_network
from hanafuda_agents.user_code import describe
from hanafuda_env.envs.matches import Matches
from hanafuda_env.support.errors import HanafudaError, found_in
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.config.learners import RolloutSettings
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import choose_precision, device_for, has_auto_precision
from hanafuda_training.learners.equity_counts import SOLVE_EVERY, EquityCounts
from hanafuda_training.learners.hooks import Hooks
from hanafuda_training.learners.initial_network import new_network, starting_network
from hanafuda_training.learners.state_dicts import StateDict
from hanafuda_training.ranks import Ranks
from hanafuda_training.rollouts.actors import DIVERGED, Actors, check_highest_logits
from hanafuda_training.rollouts.collect import Collector
from hanafuda_training.rollouts.league import League, PastSelves

BETWEEN_UPDATES = timedelta(days=7)  # that a rank waits for rank 0, which may be evaluating
TRIAL_MATCHES = 16  # whose first decisions show whether an update has ruined the network

Result = TypeVar("Result")


def linear_schedule(start: float, end: float, progress: float) -> float:
    return start + progress * (end - start)


def seeded_torch(seed: int, *purpose: int | str) -> contextlib.AbstractContextManager[None]:
    return seeded_generators(derive_seed(seed, *purpose))


@contextlib.contextmanager
def users_code(config: Config) -> Iterator[None]:
    """Where a user's network, learner or hook takes part, its faults are bad input."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, HanafudaError | MemoryError) or not config.has_users_code:
            raise
        whose = "network or hook" if config.hooks else "network or learner"
        raise HanafudaError(f"Your {whose} raised {describe(error)}") from error


class Learner(ABC):
    """A subclass writes `learn`, `state_dict` and `load_state_dict`.

    Its `__init__` calls `make_collector`, or else sets `steps_per_update` itself. Each update draws from a
    generator of its own, so a resumed run repeats an unbroken one exactly.
    """

    steps_per_update: int
    matches: Matches | None = None  # those in play, which a snapshot keeps
    equity_counts: EquityCounts | None = None  # for a network that forecasts rounds
    equity_counts_name = "tally/counts"  # in a snapshot
    hooks: Hooks | None = None
    cluster: Cluster | None = None  # where the rollouts are played
    learns_win_value = False  # the network's value is the mover's expected reward under reward="win"
    greedy = False  # its checkpoints play the highest logit

    def __init__(self, config: Config, resuming: bool = False, ranks: Ranks | None = None) -> None:
        self.config, self.setup, self.ranks = config, config.setup(), ranks or Ranks()
        self.steps, self.cpu_seconds = 0, 0.0
        self.resources = contextlib.ExitStack()  # what `close` ends
        self._warmed_up, self._trial_matches = False, Matches(self.setup, range(TRIAL_MATCHES))
        with seeded_torch(config.seed, "weights"):
            self.network = new_network(config)
        if config.start and not resuming:
            self.network.load_state_dict(starting_network(config).state_dict())
        self.device = device_for(config)
        self.precision = choose_precision(config, self.device)
        self.network.to(self.device)
        if config.hooks:
            with found_in("hooks"), users_code(config), seeded_torch(config.seed, "hooks"):
                self.hooks = Hooks(config, self.network, self.device)
                self.hooks.state.state_dict()  # a state that cannot be stored should not wait for a snapshot
        self.opponent = self._load_opponent()
        self.past_selves = self.opponent.past_selves if isinstance(self.opponent, League) else None
        if self.past_selves:
            self.past_selves.add(self.network)

    def _load_opponent(self) -> hanafuda_agents.Agent | None:
        config = self.config
        if not config.opponent and not config.opponents:
            return None
        with found_in("opponent" if config.opponent else "opponents"):
            past = PastSelves(config.pool_settings.size, config.observation_version)
            opponent = (
                hanafuda_agents.load(config.opponent) if config.opponent else League(config.opponents, past)
            )
            opponent.prepare_for_setup(self.setup)
        return opponent

    @abstractmethod
    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Play and learn once, at `progress` from 0 to 1 of the run. Returns numbers by TensorBoard tag."""

    @abstractmethod
    def state_dict(self) -> StateDict:
        """What a resumed run needs besides the network and the matches, such as the optimiser's moments."""

    @abstractmethod
    def load_state_dict(self, state: StateDict, source: Path) -> None:
        """Take up what `state_dict` gave, read from the file `source`. The network is loaded afterwards."""

    def held_out(self) -> dict[str, Agreement]:
        """How often it makes the moves of recorded matches that it did not learn from."""
        return {}

    def make_collector(self, settings: RolloutSettings, past_self_share: float = 0) -> Collector:
        """Start the matches that the network will play, a rollout for each update."""
        actors = Actors(self.network, self.opponent, self.config.observation_version, self.precision)
        actors.auto_precision = has_auto_precision(self.config)
        collector = Collector(self.config, settings, actors, self.device, past_self_share, self.ranks.own)
        self.resources.callback(collector.close)
        self.matches, self.steps_per_update = collector.matches, settings.rollout * settings.num_envs
        if self.hooks and self.hooks.sees_all:
            collector.keep_hidden_cards()
        if self.config.network.traits.forecasts_rounds:
            self.equity_counts = EquityCounts(collector.matches, settings.rollout, collector.seats)
            collector.listener = self.equity_counts
        return collector

    def trained_parameters(self) -> dict[str, nn.Parameter]:
        """By name: the network's, and those of the hooks' own modules."""
        return dict(self.network.named_parameters()) | (self.hooks.parameters if self.hooks else {})

    @property
    def progress(self) -> float:
        """From 0 to 1 of the run, or a little more."""
        config = self.config
        return self.cpu_seconds / config.cpu_seconds if config.cpu_seconds else self.steps / config.steps

    def just_passed(self, every: int) -> bool:
        """Whether the update in hand, or else the last, goes past a multiple of `every` steps."""
        return every > 0 and self.steps // every > (self.steps - self.steps_per_update) // every

    def on_all_ranks(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """For rank 0: every rank calls `function(its learner, *arguments)`."""
        self.ranks.exchange((function, arguments))
        return function(self, *arguments)

    def update(self) -> dict[str, float]:
        """`learn` once, with the seeds of this point of the run, and count its decisions and its time."""
        config, rank = self.config, self.ranks.rank
        rng = np.random.default_rng(derive_seed(config.seed, "update", self.steps))
        if self.opponent:
            self.opponent.reseed(derive_seed(config.seed, "opponent", self.steps + rank))
        if self.past_selves:
            self.past_selves.greedy = self.greedy
        progress, start = self.progress, time.process_time()
        self.steps += self.steps_per_update
        with users_code(config), seeded_torch(config.seed, "update", self.steps + rank):
            scalars = self._learn_together(progress, rng)
            if self.equity_counts and self.just_passed(SOLVE_EVERY):
                self.equity_counts.solve_into(self.network, pretrained=bool(config.start))
                self.equity_counts.fade(self.steps, self.steps_per_update)
        if config.cpu_seconds and self._warmed_up:  # the first update may have had to compile
            self.cpu_seconds += sum(self.ranks.exchange(time.process_time() - start))
        self._warmed_up = True
        self._refuse_divergence(scalars)  # before these weights can replace the last good checkpoint
        if self.past_selves:
            if self.just_passed(config.pool_settings.every):
                self.past_selves.add(self.network)
            scalars["charts/pool_size"] = float(len(self.past_selves.members))
        return scalars

    def _learn_together(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """`learn`, with the means of all ranks' numbers, and the rounds that they have all counted."""
        if self.ranks.size == 1:
            return self.learn(progress, rng)
        counts = torch.from_numpy(self.equity_counts.counts) if self.equity_counts else torch.zeros(1)
        before = counts.clone()
        by_rank = self.ranks.exchange(self.learn(progress, rng))
        counts.copy_(before + self.ranks.sum(counts - before))
        return {
            tag: float(np.mean([one[tag] for one in by_rank if tag in one])) for tag in ChainMap(*by_rank)
        }

    def _refuse_divergence(self, scalars: Mapping[str, float]) -> None:
        """Weights can be finite, and yet so large that the losses or the logits overflow."""
        finite = all(weights.isfinite().all() for weights in self.network.parameters())
        if not finite or not (self.config.has_users_code or np.isfinite(list(scalars.values())).all()):
            raise HanafudaError(DIVERGED)
        if is_built_in(self.network):
            agent, matches = from_network(self.network), self._trial_matches
            try:
                logits = agent.logits_and_values(
                    self.setup, matches.states, matches.rows, 0, matches.histories
                )[0]
            except hanafuda_agents.AgentError as error:
                if error.__cause__:  # the network raised, and gave no logits to judge
                    raise
                raise HanafudaError(DIVERGED) from None
            check_highest_logits(logits.max(axis=1))

    def save_checkpoint(self, path: Path) -> None:
        config = self.config
        info: dict[str, Any] = {"steps": self.steps, "seed": config.seed, "reward": config.reward}
        info |= {"precision": str(self.precision).removeprefix("torch."), "learner": config.learner}
        info["win_value"] = self.learns_win_value
        write_checkpoint(
            self.network,
            path,
            self.setup,
            config.observation_version,
            info,
            greedy=self.greedy,
            network_options=config.network.options,
        )

    def close(self) -> None:
        self.resources.close()


def make_learner(config: Config, resuming: bool = False, ranks: Ranks | None = None) -> Learner:
    """The learner that the config names. If `resuming`, the weights of `start` are not read."""
    kind: Callable[..., Learner] = pkgutil.resolve_name(
        f"hanafuda_training.learners.{config.learner_kind.learner}"
    )
    return kind(config, resuming, ranks) if config.learner_kind.has_ranks else kind(config, resuming)
