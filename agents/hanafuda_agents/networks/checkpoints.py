"""Checkpoints: a network's weights with its setup. docs/reference/formats.md describes the header."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, JsonValue
from torch import Tensor, nn

from hanafuda_agents.networks.base import BuiltInNetwork, build_network, is_built_in
from hanafuda_agents.networks.kinds import Shape
from hanafuda_agents.networks.tensor_files import CHECKPOINT_FORMAT, read_tensors, write_tensors
from hanafuda_env.core.registry import GAMES
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaError, brief, printable
from hanafuda_env.support.schema import Schema, Switch, Whole
from hanafuda_env.version import __version__

_SMALL_NETWORK_WEIGHTS = 4_000_000  # building fewer is quicker than starting torch's meta device


class _Header(Schema):
    game: str
    players: Whole
    rules: dict[str, Any]
    observation_version: Whole
    network: Shape | None  # None: a class of the user's own, whose name is in `network_class`
    network_class: str
    network_options: dict[str, JsonValue] = Field(default_factory=dict)  # keyword arguments of that class
    greedy: Switch = False
    written_by: str
    info: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Checkpoint:
    network: nn.Module
    setup: Setup
    version: int
    greedy: bool
    learnt_win_value: bool


def _learnt_win_value(info: Mapping[str, Any]) -> bool:
    """A checkpoint that does not say is judged by its learner and its reward."""
    learner = info.get("learner", "ppo")
    likely = learner == "bc" or (learner in ("ppo", "mmd") and info.get("reward") == "win")
    return info.get("win_value", likely) is True


def _are_finite(network: nn.Module, weights: Mapping[str, Tensor]) -> bool:
    """Parameters only: a buffer may hold an infinity on purpose, for masking."""
    return all(
        weights[name].to(one.dtype).isfinite().all()
        for name, one in network.named_parameters()
        if name in weights
    )


def check_forward(network: nn.Module) -> None:
    """Refuse now a module that would fail at its first move."""
    if inspect.ismethod(network.forward):  # a TorchScript module's has no signature to read
        try:
            inspect.signature(network.forward).bind("observation", "action_mask")
        except TypeError as error:
            raise HanafudaError(
                f"{type(network).__name__}.forward must take (observation, action_mask): {error}."
            ) from None


def write_checkpoint(
    network: object, path: Path, setup: Setup, version: int, info: Mapping[str, Any], **more: Any
) -> None:
    if not isinstance(network, nn.Module):
        raise HanafudaError(f"Expected a torch.nn.Module to save, not {brief(network)}.")
    check_forward(network)
    if not _are_finite(network, network.state_dict()):
        raise HanafudaError(f"The network's weights are not all finite numbers, so {path} is left as it was.")
    setup.layouts(version)
    built_in: Any = network if is_built_in(network) else None
    if built_in and (built_in.game, built_in.players, built_in.version) != (
        setup.spec.name,
        setup.players,
        version,
    ):
        raise HanafudaError(
            f"This network is for {built_in.game}, {built_in.players} players and version {built_in.version}."
        )
    entries = {
        "game": setup.spec.name,
        "players": setup.players,
        "rules": setup.rules.to_dict() | {"rounds": setup.rounds},
        "observation_version": version,
        "network": built_in.shape if built_in else None,
        "network_class": f"{type(network).__module__}:{type(network).__qualname__}",
        "written_by": __version__,
        "info": dict(info),
        **more,
    }
    header = _Header.parse(entries, "checkpoint")
    write_tensors(path, "checkpoint", CHECKPOINT_FORMAT, header.model_dump(mode="json"), network.state_dict())


def _check_fit(network: nn.Module, weights: Mapping[str, Tensor], path: Path) -> None:
    found = {name: tensor.shape for name, tensor in weights.items()}
    wanted = {  # a lazy layer takes any shape
        name: found.get(name, ()) if nn.parameter.is_lazy(tensor) else tensor.shape
        for name, tensor in network.state_dict().items()
    }
    if misfits := [name for name in wanted | found if wanted.get(name) != found.get(name)]:
        raise HanafudaError(f"The weights in {path} do not fit the network, first at {brief(misfits[0])}.")


def load_weights(network: nn.Module, weights: Mapping[str, Tensor], path: Path) -> None:
    _check_fit(network, weights, path)
    if not _are_finite(network, weights):
        raise HanafudaError(f"The weights in {path} are not all finite numbers.")
    network.load_state_dict(weights)
    if isinstance(network, BuiltInNetwork):
        network.check_weights(str(path))


def read_checkpoint(path: Path, make: Callable[[dict[str, Any]], nn.Module] | None = None) -> Checkpoint:
    """`make` gives the user's own network, from the options that it had. A checkpoint never imports code."""
    entries, weights = read_tensors(path, "checkpoint", CHECKPOINT_FORMAT)
    header = _Header.parse(entries, str(path))
    if header.game not in GAMES:
        raise HanafudaError(f"{path} is a checkpoint for another game, {brief(header.game)}.")
    try:
        setup = make_setup(header.game, header.rules | {"preset": "none"}, header.players)
        setup.layouts(header.observation_version)
    except HanafudaError as error:
        raise HanafudaError(f"{path}: {error}") from None
    if make:
        network = make(header.network_options)
    else:
        if header.network is None:
            raise HanafudaError(
                f"{path} holds a network of your own, {printable(header.network_class[:80])}. "
                f"Name it: {path},network=module:attribute, or load(path, network=...)."
            )
        if header.network.width**2 * header.network.layers > _SMALL_NETWORK_WEIGHTS:
            with torch.device("meta"):  # no memory yet: a small file may claim a huge shape
                _check_fit(build_network(setup, header.observation_version, header.network), weights, path)
        with torch.random.fork_rng(devices=[]):  # loading must not move the caller's generator
            network = build_network(setup, header.observation_version, header.network)
    load_weights(network, weights, path)
    check_forward(network)
    return Checkpoint(
        network, setup, header.observation_version, header.greedy, _learnt_win_value(header.info)
    )
