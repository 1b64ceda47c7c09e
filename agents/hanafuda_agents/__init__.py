"""Bots, networks, checkpoints, the arena and the Gymnasium environments. The names below are public."""

import gymnasium

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.analysis.actions import analyse
from hanafuda_agents.analysis.estimates import estimate
from hanafuda_agents.analysis.playouts import playouts
from hanafuda_agents.analysis.selfplay import self_play
from hanafuda_agents.error_rates.scoring import error_rate
from hanafuda_agents.gyms.action_slots import ActionSlots
from hanafuda_agents.jobs.forking import make_torch_safe_to_fork as _make_torch_safe_to_fork
from hanafuda_agents.loading import load
from hanafuda_agents.networks.public import card_encoder, event_encoder, network, save
from hanafuda_agents.solver.exact import exploitability
from hanafuda_agents.tournament.arena import arena
from hanafuda_env.core.registry import GAMES as _GAMES

__all__ = [
    "ActionSlots",
    "Agent",
    "AgentError",
    "analyse",
    "arena",
    "card_encoder",
    "error_rate",
    "estimate",
    "event_encoder",
    "exploitability",
    "load",
    "network",
    "playouts",
    "save",
    "self_play",
]

_make_torch_safe_to_fork()

for _name, _id in _GAMES.items():
    gymnasium.register(
        _id,
        entry_point="hanafuda_agents.gyms:GymEnv",
        vector_entry_point="hanafuda_agents.gyms:GymVectorEnv",
        kwargs={"game": _name},
    )
