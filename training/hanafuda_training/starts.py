"""The weights that a run starts from."""

from torch import nn

import hanafuda_agents
from hanafuda_agents.neural import NetworkAgent
from hanafuda_env.errors import HanafudaError, brief, found_in
from hanafuda_training.config import Config


def starting_network(config: Config) -> nn.Module:
    """The network of the agent that `start` names, which must have the config's shape."""
    with found_in("start"):
        agent = hanafuda_agents.load(config.start)
        if not isinstance(agent, NetworkAgent):
            raise HanafudaError(f"{brief(config.start)} has no weights. Name a checkpoint, or champion.")
        agent._prepare(config.setup())
        shape = getattr(agent.network, "shape", None)
        if (shape, agent._version) != (config.network, config.observation_version):
            keys = ", ".join(f"network.{key} = {value}" for key, value in shape or ())
            needs = f"set {keys} and observation_version = {agent._version}" if keys else "it is not of ours"
            raise HanafudaError(f"{brief(config.start)} has another network than the config: {needs}.")
    return agent.network
