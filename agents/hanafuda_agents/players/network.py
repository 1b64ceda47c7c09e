"""An agent that plays by a torch network."""

import copy
import functools
import hashlib
import inspect
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from hanafuda_agents.agent import AgentError
from hanafuda_agents.networks.afterstates import equity
from hanafuda_agents.networks.afterstates.forecasts import Weights
from hanafuda_agents.networks.afterstates.network import AfterstateNetwork
from hanafuda_agents.networks.base import is_built_in, version_of
from hanafuda_agents.networks.checkpoints import check_forward, read_checkpoint
from hanafuda_agents.networks.devices import find_device
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_agents.user_code import describe, import_named
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import GetHistories, Rows, States, observe
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, brief


class NetworkAgent(PolicyAgent):
    def __init__(self, network: nn.Module, greedy: bool, version: int, trained_for: Setup | None) -> None:
        super().__init__(greedy, version, trained_for)
        self.network = network

    def weights_fingerprint(self) -> str:
        digest = hashlib.blake2b(digest_size=6)
        for tensor in self.network.state_dict().values():
            digest.update(tensor.cpu().double().numpy().tobytes())
        return digest.hexdigest()

    def read_only_parts(self) -> tuple[object, ...]:
        return (self.network,) if is_built_in(self.network) else ()

    def prepare_for_setup(self, setup: Setup) -> None:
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

    def run_network(self, observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> tuple[Any, Any]:
        """The logits, which are -inf where illegal, and the value as the network gave it."""
        device = next(self.network.parameters(), torch.empty(0)).device
        was_training = self.network.training
        try:
            if was_training:
                self.network.eval()
            with torch.no_grad():
                logits, value, *_ = self.network(
                    torch.from_numpy(observation).to(device), torch.tensor(mask, device=device)
                )
            return np.where(mask, logits.cpu().double().numpy().reshape(mask.shape), -np.inf), value
        except Exception as error:
            raise AgentError(f"The network of {self.name} raised {describe(error)}") from error
        finally:
            if was_training:
                self.network.train()

    @property
    def forecasts_rounds(self) -> bool:
        return is_built_in(self.network) and self.network.shape.traits.forecasts_rounds

    def equity_table(self, setup: Setup) -> Any:
        """The network's own, or else the prior one."""
        if isinstance(self.network, AfterstateNetwork):
            return self.network.equity.cpu().float().numpy()
        return equity.prior_table(setup)

    def logits_and_values(
        self,
        setup: Setup,
        states: States,
        rows: Rows,
        min_temperature: float = 0,
        histories: GetHistories | None = None,
    ) -> tuple[Any, Any]:
        if self.forecasts_rounds:
            network: Any = self.network
            logits, values = network.forward_from_states(setup, states, rows, min_temperature)
        else:
            logits, values = self.run_network(*observe(setup, states, rows, None, self._version, histories))
        if not np.isfinite(logits.max(axis=1)).all():
            raise AgentError(f"The network of {self.name} gave logits that are not finite numbers.")
        return logits, values

    def compiled_form(self) -> tuple[Weights, float] | None:
        network: Any = self.network
        if self.forecasts_rounds and network.suits_kernels and not self._judges_otherwise_than(NetworkAgent):
            return network.arrays(), float(network.temperature)
        return None


def from_network(
    network: nn.Module, greedy: bool = False, version: int | None = None, device: object = None
) -> NetworkAgent:
    """With a `device` it moves the network there, as `network.to` does."""
    check_forward(network)
    if device is not None:
        network.to(find_device(device))
    agent = NetworkAgent(network, greedy, version_of(network) if version is None else version, None)
    agent.name = type(network).__name__
    return agent


def users_network(source: Any, options: Mapping[str, Any]) -> nn.Module:
    source = import_named(source) if isinstance(source, str) else source
    if isinstance(source, nn.Module):
        return copy.deepcopy(source)  # two checkpoints may name the same one
    if callable(source):
        try:
            takes_any = options and inspect.signature(source).parameters
            source = source(**copy.deepcopy(options)) if takes_any else source()
        except Exception as error:
            raise HanafudaError(f"Cannot make the network: {describe(error)}") from error
    if not isinstance(source, nn.Module):
        raise HanafudaError(f"network must be a torch.nn.Module or make one, not {brief(source)}.")
    return source


def from_checkpoint(
    path: Path, greedy: bool | None = None, network: Any = None, device: object = None
) -> NetworkAgent:
    checkpoint = read_checkpoint(path, None if network is None else functools.partial(users_network, network))
    if device is not None:
        checkpoint.network.to(find_device(device))
    greedy = checkpoint.greedy if greedy is None else greedy
    agent = NetworkAgent(checkpoint.network.eval(), greedy, checkpoint.version, checkpoint.setup)
    agent.name, agent.learnt_win_value = str(path), checkpoint.learnt_win_value
    return agent
