"""An agent that plays by a network."""

import copy
import hashlib
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from hanafuda_agents.agent import Agent, AgentError, describe
from hanafuda_agents.checkpoints import read_checkpoint
from hanafuda_agents.loading import import_named
from hanafuda_env import Game, View
from hanafuda_env.errors import HanafudaError, HanafudaNotice, brief, flag
from hanafuda_env.matches import Matches, Rows
from hanafuda_env.setups import Setup


def sample_rows(probabilities: NDArray[np.floating[Any]], rng: np.random.Generator) -> Rows:
    """One action from each row. One whose probability is 0 is never drawn."""
    edges = probabilities.cumsum(axis=1, dtype=np.float64)
    drawn: Rows = (edges <= rng.random((len(edges), 1)) * edges[:, -1:]).sum(axis=1)
    return drawn


class NetworkAgent(Agent):
    def __init__(self, network: nn.Module, greedy: bool, version: int, trained_for: Setup | None) -> None:
        self.network = network
        self.greedy = flag("greedy", greedy)
        self._version = version
        self._trained_for = trained_for
        self._accepted: Setup | None = None

    def _options(self) -> Mapping[str, Any]:
        return {"greedy": self.greedy}

    def _fingerprint(self) -> str:
        digest = hashlib.blake2b(digest_size=6)
        for tensor in self.network.state_dict().values():
            digest.update(tensor.cpu().double().numpy().tobytes())
        return digest.hexdigest()

    def _prepare(self, setup: Setup) -> None:
        trained = self._trained_for
        if trained is None or setup is self._accepted or setup == self._accepted:
            return
        if (trained.spec, trained.players) != (setup.spec, setup.players):
            raise HanafudaError(
                f"{self.name} is a checkpoint for {trained.spec.name} with {trained.players} players, "
                f"not for {setup.spec.name} with {setup.players}."
            )
        if not trained.rules.plays_like(setup.rules):
            now = "other custom" if trained.rules.name == setup.rules.name else setup.rules.name
            notice = (
                f"{self.name} was trained under {trained.rules.name} rules and now plays under {now} rules."
            )
            warnings.warn(notice, HanafudaNotice, stacklevel=2)
        self._accepted = setup

    def _probabilities(
        self, observation: NDArray[np.float32], mask: NDArray[np.bool_]
    ) -> NDArray[np.float64]:
        device = next(self.network.parameters(), torch.empty(0)).device
        was_training = self.network.training
        try:
            if was_training:
                self.network.eval()
            with torch.no_grad():
                logits, _ = self.network(
                    torch.from_numpy(observation).to(device), torch.tensor(mask, device=device)
                )
            scores = np.where(mask, logits.cpu().double().numpy().reshape(mask.shape), -np.inf)
        except Exception as error:
            raise AgentError(f"The network of {self.name} raised {describe(error)}") from error
        finally:
            if was_training:
                self.network.train()
        highest = scores.max(axis=1, keepdims=True)
        if not np.isfinite(highest).all():
            raise AgentError(f"The network of {self.name} gave logits that are not finite numbers.")
        weights: NDArray[np.float64] = np.exp(scores - highest)
        probabilities: NDArray[np.float64] = weights / weights.sum(axis=1, keepdims=True)
        return probabilities

    def _pick(self, probabilities: NDArray[np.float64]) -> Rows:
        return probabilities.argmax(axis=1) if self.greedy else sample_rows(probabilities, self._own_rng)

    def policy(self, view: View | Game) -> NDArray[np.float64]:
        """The network's probabilities. A greedy agent plays the highest of them."""
        given: Any = self._given(view)
        self._prepare(given._setup)
        mask = np.zeros((1, given._setup.spec.num_actions), np.bool_)
        mask[0, given.legal_actions()] = True
        return self._probabilities(given.observation(self._version)[None], mask).reshape(-1)

    def choose(self, view: View) -> int:
        return int(self._pick(self.policy(view)[None])[0])

    def _act_rows(self, matches: Matches, rows: Rows) -> Rows:
        self._prepare(matches.setup)
        try:
            return self._pick(self._probabilities(*matches.observe(rows, version=self._version)))
        except AgentError as error:
            # One match at a time, to raise with the record of the one at fault.
            super()._act_rows(matches, rows)
            raise AgentError(str(error), matches.game(rows[0]).record()) from error


def from_network(network: nn.Module, greedy: bool = False, version: int = 0) -> NetworkAgent:
    agent = NetworkAgent(network, greedy, version, None)
    agent.name = type(network).__name__
    return agent


def _users_network(source: Any) -> nn.Module:
    source = import_named(source) if isinstance(source, str) else source
    if isinstance(source, nn.Module):
        return copy.deepcopy(source)  # two checkpoints may name the same one
    if callable(source):
        try:
            source = source()
        except Exception as error:
            raise HanafudaError(f"Cannot make the network: {describe(error)}") from error
    if not isinstance(source, nn.Module):
        raise HanafudaError(f"network must be a torch.nn.Module or make one, not {brief(source)}.")
    return source


def from_checkpoint(path: Path, greedy: bool = False, network: Any = None) -> NetworkAgent:
    checkpoint = read_checkpoint(path, None if network is None else _users_network(network))
    agent = NetworkAgent(checkpoint.network.eval(), greedy, checkpoint.version, checkpoint.setup)
    agent.name = str(path)
    return agent
