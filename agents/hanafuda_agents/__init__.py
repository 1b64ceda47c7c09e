"""Bots, networks, checkpoints, the arena and the Gymnasium environments. The names below are public."""

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.loading import load

__all__ = ["Agent", "AgentError", "load"]
