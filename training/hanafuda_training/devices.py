"""Where a network trains, and in what precision."""

import torch
from torch import Tensor, nn

from hanafuda_agents.networks.base import is_built_in
from hanafuda_agents.networks.kinds import ILLEGAL
from hanafuda_env.support.errors import HanafudaError
from hanafuda_training.config.schema import Config


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise HanafudaError('device is "cuda", but torch finds no CUDA device. Use "cpu" or "auto".')
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def device_for(config: Config) -> torch.device:
    return choose_device("cpu" if config.network.traits.cpu_only else config.device)


def choose_precision(config: Config, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 on a CPU with instructions for it. Without them it would be far slower."""
    name = config.precision
    if config.network.traits.cpu_only:
        return torch.float32
    # bfloat16 cannot hold the afterstates' codes, and the user's code may not expect it.
    if config.observation_version or (config.has_users_code and name == "auto"):
        return torch.float32
    native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.bfloat16 if name == "bfloat16" or (name == "auto" and native) else torch.float32


def run_network(network: nn.Module, observation: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Compute in the precision that the observations are stored in. Weights and results stay float32."""
    with torch.autocast(observation.device.type, torch.bfloat16, enabled=observation.dtype == torch.bfloat16):
        logits, value = network(observation, mask)
    if not is_built_in(network):  # a user's need not mask
        logits, value = (
            logits.float().reshape(mask.shape).masked_fill(~mask, ILLEGAL),
            value.reshape(len(mask)),
        )
    return logits.float(), value.float()
