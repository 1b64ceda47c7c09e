"""What the built-in networks have in common."""

import functools
import pkgutil
from typing import TypeGuard

from torch import Tensor, nn

from hanafuda_agents.networks.kinds import KINDS, Shape
from hanafuda_env.core.setup import Setup


class BuiltInNetwork(nn.Module):
    """A subclass maps `(observation, action_mask)` to `(logits, value)`, with ILLEGAL at illegal actions.

    A checkpoint rebuilds it from these three arguments alone, so what a released kind computes never changes.
    """

    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__()
        self.game, self.players, self.version, self.shape = setup.spec.name, setup.players, version, shape

    def forward_in_training(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The same for [N, D] and [N, A] straight from the engine, by a faster way if the kind has one."""
        outputs: tuple[Tensor, Tensor] = self(observation, action_mask)
        return outputs

    def check_weights(self, source: str) -> None:
        """Refuse weights, just loaded from `source`, that it could not compute with."""

    def prepare_for_cloning(self) -> None:
        """Get ready to have its logits fitted to recorded moves."""


@functools.cache
def _class_of(kind: str) -> type[BuiltInNetwork]:
    return pkgutil.resolve_name(f"hanafuda_agents.networks.{KINDS[kind].network}")


def build_network(setup: Setup, version: int, shape: Shape) -> BuiltInNetwork:
    return _class_of(shape.kind)(setup, version, shape)


def is_built_in(network: object) -> TypeGuard[BuiltInNetwork]:
    """False for a user's subclass of a built-in network, which its shape would not rebuild."""
    return isinstance(network, BuiltInNetwork) and type(network) is _class_of(network.shape.kind)


def version_of(network: object) -> int:
    """The observation version that a built-in network was made for; 0 for any other."""
    return network.version if isinstance(network, BuiltInNetwork) else 0
