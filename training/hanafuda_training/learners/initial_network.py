"""The network that a run starts with: one of ours or the user's, new or with a checkpoint's weights."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

import hanafuda_agents
from hanafuda_agents.networks.base import build_network
from hanafuda_agents.players.network import NetworkAgent, users_network
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_agents.tournament.chunks import repeatable
from hanafuda_env.envs.matches import Matches
from hanafuda_env.support.errors import HanafudaError, brief, found_in
from hanafuda_training.config.schema import Config


def new_network(config: Config) -> nn.Module:
    setup, version, section = config.setup(), config.observation_version, config.network
    if section.shape:
        return build_network(setup, version, section.shape)
    with found_in("network.kind"):
        network, matches = users_network(section.kind, section.options), Matches(setup, range(3))
        trial = NetworkAgent(network, False, version, None)
        trial.name = section.kind
        inputs = matches.observe(matches.rows, version=version)
        value = trial.run_network(*inputs)[1]
        if not isinstance(value, torch.Tensor) or value.numel() != len(matches.rows):
            raise HanafudaError(f"{section.kind} must return (logits, value), with one value a decision.")
        if not any(one.requires_grad for one in network.parameters()):
            raise HanafudaError(f"{section.kind} has no parameters to train.")
        if _remembers(trial, *inputs):
            raise HanafudaError(
                f"{section.kind} answers one observation differently the second time, so it keeps state "
                "between calls. Decisions are shuffled for learning, so a network must be a function of its "
                "inputs alone. For memory, give it the round's history with observation_version = 2."
            )
    return network


def _remembers(agent: NetworkAgent, observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> bool:
    """Noise is no state, so both calls draw the same."""

    def answer() -> NDArray[np.float64]:
        with repeatable(0):
            logits, value = agent.run_network(observation.copy(), mask)
        return np.append(logits[mask], value.cpu().double().numpy())

    return not np.allclose(answer(), answer(), rtol=1e-6, atol=0, equal_nan=True)


def starting_network(config: Config) -> nn.Module:
    """The network of the agent that `start` names, which must have the config's shape."""
    with found_in("start"):
        if not config.network.shape:
            agent = hanafuda_agents.load(config.start, network=new_network(config))
        else:
            agent = hanafuda_agents.load(config.start)
        if not isinstance(agent, PolicyAgent):
            raise HanafudaError(f"{brief(config.start)} has no weights. Name a checkpoint, or champion.")
        agent.prepare_for_setup(config.setup())
        shape = getattr(agent.network, "shape", None) if config.network.shape else None
        if (shape, agent.observation_version) != (config.network.shape, config.observation_version):
            keys = ", ".join(f"network.{key} = {value}" for key, value in shape or ())
            needs = (
                f"set {keys} and observation_version = {agent.observation_version}"
                if keys
                else "it is not of ours"
            )
            raise HanafudaError(f"{brief(config.start)} has another network than the config: {needs}.")
    return agent.network
