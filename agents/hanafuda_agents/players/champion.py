"""The shipped networks: one for each preset of a game. docs/reference/champion.md is their model card."""

import copy
import functools
import hashlib
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hanafuda_agents.networks.afterstates import equity
from hanafuda_agents.networks.checkpoints import Checkpoint, read_checkpoint
from hanafuda_agents.players.network import NetworkAgent
from hanafuda_agents.players.search import SearchAgent
from hanafuda_env.core.rules import Rules, find_rules
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaNotice, one_of, unknown

FOLDER = Path(__file__).with_name("champions")


def _shipped(game: str = "*", players: int | str = "*") -> dict[str, Path]:
    """By preset. A file is named GAME-PLAYERS-PRESET, and a game has them for its default players."""
    paths = sorted(FOLDER.glob(f"{game}-{players}-*.safetensors"))
    return {path.stem.split("-", 2)[2]: path for path in paths}


@functools.cache
def _read(path: Path) -> Checkpoint:
    return read_checkpoint(path)


def _values(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in section.items():
        yield from (
            _values(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(prefix + key, repr(value))]
        )


def _differences(one: Rules, two: Rules) -> int:
    """How many keys of a rules file differ, the number of rounds aside."""
    return len({key for key, _ in set(_values(one.to_dict())) ^ set(_values(two.to_dict()))} - {"rounds"})


class Champion(NetworkAgent):
    """It takes up the network of the nearest preset whenever it meets other rules."""

    name = "champion"
    _is_adapted = False  # to another number of players

    def __init__(self, greedy: bool = False, preset: str | None = None) -> None:
        self.preset = None if preset is None else one_of("preset", preset, _shipped())
        self._path = self._nearest(make_setup())[1]
        checkpoint = _read(self._path)
        super().__init__(copy.deepcopy(checkpoint.network).eval(), greedy, checkpoint.version, None)

    def _nearest(self, setup: Setup) -> tuple[str, Path]:
        setup.spec.require_afterstates()
        shipped = setup.spec.require(_shipped(setup.spec.name, setup.spec.players[0]) or None, "champion")
        presets = [one for one in setup.spec.presets if one in shipped and self.preset in (None, one)]
        if not presets:
            raise unknown(f"preset of {setup.spec.title}'s champion:", self.preset, shipped)
        preset = min(presets, key=lambda one: _differences(find_rules(setup.spec, one), setup.rules))
        return preset, shipped[preset]

    def reported_options(self) -> Mapping[str, Any]:
        return {**super().reported_options(), **({"preset": self.preset} if self.preset else {})}

    def weights_fingerprint(self) -> str:
        return hashlib.blake2b((FOLDER / self._path.name).read_bytes(), digest_size=6).hexdigest()

    def prepare_for_setup(self, setup: Setup) -> None:
        if setup is self._accepted or setup == self._accepted:
            return
        preset, path = self._nearest(setup)
        if path.name != self._path.name or self._is_adapted:  # a pickle may come from another installation
            checkpoint = _read(path)
            self.network, self._version = copy.deepcopy(checkpoint.network).eval(), checkpoint.version
        if setup.rules.name != preset and self.preset is None:
            notice = (
                f"{self.name} was not trained under these rules, and plays as under the nearest: {preset}."
            )
            warnings.warn(notice, HanafudaNotice, stacklevel=2)
        self._is_adapted = setup.players != setup.spec.players[0]
        if self._is_adapted:
            if setup.spec.ties_for_all:  # a draw's worth depends on the seats
                self.equity_table(setup)[:] = equity.prior_table(setup)
            notice = f"{self.name} was trained with {setup.spec.players[0]} players, not {setup.players}."
            warnings.warn(notice, HanafudaNotice, stacklevel=2)
        self._path, self._accepted = path, setup


def master(simulations: int | None = None, preset: str | None = None) -> SearchAgent:
    guide = Champion(preset=preset)
    guide.name = "master"
    return SearchAgent(guide, simulations)
