"""Where a network trains, and in what precision."""

from typing import Any

import torch
from torch import Tensor, nn

from hanafuda_agents.networks.base import is_built_in
from hanafuda_agents.networks.devices import find_device
from hanafuda_agents.networks.kinds import ILLEGAL
from hanafuda_training.config.schema import Config

WIDEST_FOR_KERNELS = 256  # up to this width the kernels, which need float32, gain more than bfloat16 does


def device_for(config: Config) -> torch.device:
    return torch.device(find_device("cpu" if config.learner_kind.cpu_only else config.device))


def has_auto_precision(config: Config) -> bool:
    """Whether each machine chooses its own. The user's code may not expect bfloat16."""
    faster_in_float32 = config.network.suits_table_kernels and config.network.width <= WIDEST_FOR_KERNELS
    return config.precision == "auto" and not (
        _needs_float32(config) or config.has_users_code or faster_in_float32
    )


def _needs_float32(config: Config) -> bool:
    """bfloat16 cannot hold the afterstates' codes, or a history's tokens."""
    return bool(config.observation_version)


def fastest_precision(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU with instructions for it. Without them it would be far slower."""
    native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.bfloat16 if native else torch.float32


def choose_precision(config: Config, device: torch.device) -> torch.dtype:
    if has_auto_precision(config):
        return fastest_precision(device)
    return torch.bfloat16 if config.precision == "bfloat16" and not _needs_float32(config) else torch.float32


def run_network(network: nn.Module, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The logits and the value."""
    logits, value, *_ = run_for_all_outputs(network, observation, mask)
    return logits, value


def run_for_all_outputs(network: nn.Module, observation: Tensor, mask: Tensor) -> tuple[Any, ...]:
    """Compute in the precision that the observations are stored in. Weights and results stay float32."""
    with torch.autocast(observation.device.type, torch.bfloat16, enabled=observation.dtype == torch.bfloat16):
        if is_built_in(network):
            return network.forward_in_training(observation, mask)
        logits, value, *further = network(observation, mask)
    logits = logits.float().reshape(mask.shape).masked_fill(~mask, ILLEGAL)  # a user's need not mask
    return logits, value.float().reshape(len(mask)), *further
