"""The public functions that make and save networks. They import torch only when called."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hanafuda_agents.networks.kinds import Shape
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import make_setup
from hanafuda_env.support.files import PathLike, as_path

if TYPE_CHECKING:
    from torch import nn


def network(
    game: str = "koikoi", *, players: int | None = None, version: int = 0, **shape: Any
) -> "nn.Module":
    """A new, untrained network. `shape` takes the keys of a training config's `[network]` section."""
    from hanafuda_agents.networks.base import build_network

    checked = Shape.parse(shape, "network")
    return build_network(make_setup(game, players=players), checked.version_for(version), checked)


def card_encoder(game: str = "koikoi", *, players: int | None = None, width: int = 128) -> "nn.Module":
    """The two ends of the `tables` network, for a trunk of your own.

    `encoder(observation)` gives features [N, width], and `encoder.heads(observation, features, action_mask)`
    the logits and the value.
    """
    from hanafuda_agents.networks.encoders import CardEncoder

    return CardEncoder(
        make_setup(game, players=players), Shape.parse({"width": width, "layers": 1}, "encoder")
    )


def event_encoder(game: str = "koikoi", *, players: int | None = None, width: int = 32) -> "nn.Module":
    """From observations of version 2 to a vector for each turn [N, T, width], and their number [N]."""
    from hanafuda_agents.networks.encoders import EventEncoder

    return EventEncoder(make_setup(game, players=players), Shape.parse({"width": width}, "encoder").width)


def save(
    network: "nn.Module",
    path: PathLike,
    game: str = "koikoi",
    rules: RulesLike = None,
    *,
    players: int | None = None,
    rounds: int | None = None,
    version: int | None = None,
    greedy: bool = False,
    network_options: Mapping[str, Any] | None = None,
) -> None:
    """Write a checkpoint atomically. One of a class of your own loads with `load(path, network=...)`."""
    from hanafuda_agents.networks.base import version_of
    from hanafuda_agents.networks.checkpoints import write_checkpoint

    version = version_of(network) if version is None else version
    setup, options = make_setup(game, rules, players, rounds), network_options or {}
    write_checkpoint(network, as_path(path), setup, version, {}, greedy=greedy, network_options=options)
