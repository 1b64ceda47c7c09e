"""The shipped networks: one for each preset of a game. docs/reference/champion.md is their model card."""

import functools
import hashlib
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hanafuda_agents.networks.afterstates import equity, kernels
from hanafuda_agents.networks.afterstates.forecasts import Weights
from hanafuda_agents.networks.afterstates.layers import aligned
from hanafuda_agents.networks.devices import find_device
from hanafuda_agents.networks.tensor_files import CHECKPOINT_FORMAT, read_arrays
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_agents.players.search import SearchAgent
from hanafuda_agents.search.plans import NEWEST_GENERATION
from hanafuda_env.core.rules import Rules, find_rules
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.envs.matches import GetHistories, Rows, States
from hanafuda_env.support.errors import HanafudaNotice, one_of, unknown, whole

FOLDER = Path(__file__).with_name("champions")


def file_name(setup: Setup, generation: int) -> str:
    ending = f"-{generation}" if generation > 1 else ""
    return f"{setup.spec.name}-{setup.players}-{setup.rules.name}{ending}.safetensors"


def _shipped(game: str = "*", players: int | str = "*", generation: int = 1) -> dict[str, Path]:
    """By preset, the newest file up to that generation. A game has them for its default players."""
    found = []
    for path in FOLDER.glob(f"{game}-{players}-*.safetensors"):
        _, _, preset, own_generation, *_ = *path.stem.split("-"), "1"
        found.append((preset, int(own_generation), path))
    return {preset: path for preset, own_generation, path in sorted(found) if own_generation <= generation}


@functools.cache
def _read(name: str) -> tuple[Weights, float]:
    """A shipped network's weights, which all its agents share, and its temperature."""
    arrays = read_arrays(FOLDER / name, "checkpoint", CHECKPOINT_FORMAT)[1]
    weights = Weights(*(aligned(arrays[name]) for name in ("table", "dense", "equity")))
    return weights, arrays["temperature"].item()


def _values(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in section.items():
        yield from (
            _values(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(prefix + key, repr(value))]
        )


def _differences(one: Rules, two: Rules) -> int:
    """How many keys of a rules file differ, the number of rounds aside."""
    return len({key for key, _ in set(_values(one.to_dict())) ^ set(_values(two.to_dict()))} - {"rounds"})


class Champion(PolicyAgent):
    """It takes up the network of the nearest preset whenever it meets other rules.

    On the CPU it plays from the shipped arrays, without torch, until `network` has been asked for.
    """

    name = "champion"
    _device = "cpu"
    _is_adapted = False  # to another number of players

    generation = 1  # of one that was pickled before there were more

    def __init__(
        self,
        greedy: bool = False,
        preset: str | None = None,
        device: object = "cpu",
        generation: int = NEWEST_GENERATION,
    ) -> None:
        self._device = find_device(device)
        self.generation = whole("generation", generation, 1, NEWEST_GENERATION)
        self.preset = None if preset is None else one_of("preset", preset, _shipped())
        self._path = self._nearest(make_setup())[1]
        super().__init__(greedy, version=1, trained_for=None)

    @functools.cached_property
    def network(self) -> Any:
        """A torch module of its own, for the setup that it last met."""
        from hanafuda_agents.networks.checkpoints import read_checkpoint

        network: Any = read_checkpoint(FOLDER / self._path.name).network.eval()
        network.set_equity(self._shipped_weights()[0].equity)
        return network.to(self._device)

    @property
    def _plays_by_torch(self) -> bool:
        return "network" in vars(self) or self._device != "cpu"

    def _shipped_weights(self) -> tuple[Weights, float]:
        (weights, temperature), setup = _read(self._path.name), self._accepted
        if setup and self._is_adapted and setup.spec.ties_for_all:  # a draw's worth depends on the seats
            weights = weights._replace(equity=equity.prior_table(setup))
        return weights, temperature

    def _as_network_agent(self) -> PolicyAgent:
        from hanafuda_agents.players.network import NetworkAgent

        agent = NetworkAgent(self.network, self.greedy, self._version, None)
        agent.name = self.name
        return agent

    @property
    def forecasts_rounds(self) -> bool:
        return not self._plays_by_torch or self._as_network_agent().forecasts_rounds

    def compiled_form(self) -> tuple[Weights, float] | None:
        if self._judges_otherwise_than(Champion):
            return None
        return self._as_network_agent().compiled_form() if self._plays_by_torch else self._shipped_weights()

    def generation_of_play(self) -> int:
        return self.generation

    def go_back_to_first_generation(self) -> None:
        setup, self.generation, self._accepted = self._accepted, 1, None
        self.prepare_for_setup(setup or make_setup())

    def equity_table(self, setup: Setup) -> Any:
        if self._plays_by_torch:
            return self._as_network_agent().equity_table(setup)
        return self._shipped_weights()[0].equity

    def logits_and_values(
        self,
        setup: Setup,
        states: States,
        rows: Rows,
        min_temperature: float = 0,
        histories: GetHistories | None = None,
    ) -> tuple[Any, Any]:
        if self._plays_by_torch:
            return self._as_network_agent().logits_and_values(setup, states, rows, min_temperature)
        weights, temperature = self._shipped_weights()
        return kernels.logits_and_values(weights, max(temperature, min_temperature), setup, states, rows)

    def _nearest(self, setup: Setup) -> tuple[str, Path]:
        setup.spec.require_afterstates()
        shipped = setup.spec.require(
            _shipped(setup.spec.name, setup.spec.players[0], self.generation) or None, "champion"
        )
        presets = [one for one in setup.spec.presets if one in shipped and self.preset in (None, one)]
        if not presets:
            raise unknown(f"preset of {setup.spec.title}'s champion:", self.preset, shipped)
        preset = min(presets, key=lambda one: _differences(find_rules(setup.spec, one), setup.rules))
        return preset, shipped[preset]

    def reported_options(self) -> Mapping[str, Any]:
        preset = {"preset": self.preset} if self.preset else {}
        return {**super().reported_options(), **preset, "generation": self.generation}

    def weights_fingerprint(self) -> str:
        return hashlib.blake2b((FOLDER / self._path.name).read_bytes(), digest_size=6).hexdigest()

    def prepare_for_setup(self, setup: Setup) -> None:
        if setup is self._accepted or setup == self._accepted:
            return
        preset, path = self._nearest(setup)
        # By name, since a pickle may come from another installation.
        if path.name != self._path.name or self._is_adapted:
            vars(self).pop("network", None)
        if setup.rules.name != preset and self.preset is None:
            notice = (
                f"{self.name} was not trained under these rules, and plays as under the nearest: {preset}."
            )
            warnings.warn(notice, HanafudaNotice, stacklevel=2)
        self._is_adapted = setup.players != setup.spec.players[0]
        if self._is_adapted:
            if setup.spec.ties_for_all and "network" in vars(self) and self.forecasts_rounds:
                self.network.set_equity(equity.prior_table(setup))
            notice = f"{self.name} was trained with {setup.spec.players[0]} players, not {setup.players}."
            warnings.warn(notice, HanafudaNotice, stacklevel=2)
        self._path, self._accepted = path, setup


def master(
    simulations: int | None = None,
    preset: str | None = None,
    device: object = "cpu",
    generation: int = NEWEST_GENERATION,
) -> SearchAgent:
    guide = Champion(preset=preset, device=device, generation=generation)
    guide.name = "master"
    return SearchAgent(guide, simulations, generation)
