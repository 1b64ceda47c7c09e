"""The Gymnasium environments, under the names that they are registered by."""

from hanafuda_agents.gyms.envs import GymEnv, GymVectorEnv

__all__ = ["GymEnv", "GymVectorEnv"]
