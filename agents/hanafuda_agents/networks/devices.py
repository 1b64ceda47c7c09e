"""The devices that networks compute on, and their random generators. Only a GPU's name imports torch."""

import contextlib
import re
from collections.abc import Iterator

from hanafuda_env.support.errors import HanafudaError, brief

_NAME = re.compile(r"cpu|auto|mps(:0)?|cuda(:(?P<index>0|[1-9][0-9]{0,2}))?")


def find_device(device: object) -> str:
    """torch's name for a device that this machine has. "auto" is CUDA if there is one, and else the CPU."""
    name = str(device).strip().lower()
    if not (parsed := _NAME.fullmatch(name)):
        raise HanafudaError(f"device must be cpu, cuda, cuda:N, mps or auto, not {brief(device)}.")
    if name == "cpu":
        return name
    import torch

    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    kind = name.partition(":")[0]
    if not (torch.cuda if kind == "cuda" else torch.mps).is_available():
        raise HanafudaError(
            f'device is "{name}", but torch finds no {kind.upper()} device. Use "cpu" or "auto".'
        )
    if parsed["index"] and int(parsed["index"]) >= (count := torch.cuda.device_count()):
        raise HanafudaError(f'device is "{name}", but the last that torch finds is "cuda:{count - 1}".')
    return name


@contextlib.contextmanager
def seeded_generators(seed: int) -> Iterator[None]:
    """torch's generators are seeded inside and put back afterwards. It does not start CUDA for that."""
    import torch

    with contextlib.ExitStack() as undo:
        for generator in torch.default_generator, *torch.cuda.default_generators:  # none until CUDA starts
            undo.callback(generator.set_state, generator.get_state())
            generator.manual_seed(seed)
        if torch.mps.is_available():
            undo.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
            torch.mps.manual_seed(seed)
        yield
