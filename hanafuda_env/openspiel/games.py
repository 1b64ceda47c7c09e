"""A setup as an OpenSpiel game: its type, its parameters and its observers."""

import functools
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

import pyspiel

from hanafuda_env.cards import DECK
from hanafuda_env.core.game import Game
from hanafuda_env.core.registry import find_game
from hanafuda_env.core.setup import HISTORY_VERSION, Setup, make_setup
from hanafuda_env.openspiel.nodes import Node, Standing, child_finder
from hanafuda_env.openspiel.observers import PresentObserver, RecallObserver
from hanafuda_env.openspiel.recall import RecalledMatch
from hanafuda_env.openspiel.states import BYTE_VALUES, SEED_BYTES, CardState, MatchState, SpielState
from hanafuda_env.support.errors import HanafudaError, brief, one_of
from hanafuda_env.support.files import is_file

CHANCE_KINDS = ("seed", "cards")
_DEALS_A_ROUND = 100  # for the bound on a history's length: a run of more redeals is too unlikely to meet

# What a game's string cannot hold as a text: its own punctuation, and what it reads as a number or a switch.
_MISREAD = re.compile(r"[=,()|\n]|^([-+.\d]+|[Tt]rue|[Ff]alse)$")


def _escaped(rules: str) -> str:
    """A path that OpenSpiel can read back from a game's string, percent-encoded if it must be."""
    if not _MISREAD.search(rules):
        return rules
    return quote(rules) if quote(rules) != rules else f"%{ord(rules[0]):02X}{rules[1:]}"


def _unescaped(rules: str) -> str:
    return rules if is_file(rules) else unquote(rules)


@functools.cache
def _game_type(name: str) -> Any:
    spec, kinds = find_game(name), pyspiel.GameType
    return kinds(
        short_name=f"hanafuda_{name}",
        long_name=f"Hanafuda {spec.title}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=max(spec.players),
        min_num_players=min(spec.players),
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={
            "rules": spec.presets[0],
            "players": spec.players[0],
            "rounds": 0,  # the rules' own
            "version": 0,
            "chance": CHANCE_KINDS[0],
        },
    )


class SpielGame(pyspiel.Game):
    """`setup` stands in for the parameters where the rules are an object, which no parameter can hold."""

    def __init__(self, name: str, params: Mapping[str, Any], setup: Setup | None = None) -> None:
        given = _game_type(name).parameter_specification | dict(params)
        setup = setup or make_setup(
            name, _unescaped(given["rules"]), given["players"], given["rounds"] or None
        )
        setup.layouts(given["version"])
        by_cards = one_of("chance", given.pop("chance"), CHANCE_KINDS) == "cards"
        given |= {"chance": "cards"} if by_cards else {}  # a game's string names it only where it is chosen
        info = pyspiel.GameInfo(
            num_distinct_actions=setup.spec.num_actions,
            max_chance_outcomes=len(DECK) if by_cards else BYTE_VALUES,
            num_players=setup.players,
            min_utility=-1 / (setup.sides - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=setup.rounds * setup.spec.max_decisions(setup.rules),
        )
        super().__init__(_game_type(name), info, given | {"rules": _escaped(given["rules"])})
        self._setup, self._version = setup, given["version"]
        self._root = Node(setup) if by_cards else None
        self.child_of = child_finder(setup)

    @property
    def setup(self) -> Setup:
        return self._setup

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self._setup.spec.name, self.get_parameters(), self._setup)

    def new_initial_state(self) -> MatchState:
        return CardState(self, self._root) if self._root else SpielState(self)

    def state_at(self, match: RecalledMatch) -> MatchState:
        return CardState(self, Standing.of(match)) if self._root else SpielState(self, match)

    def max_chance_nodes_in_history(self) -> int:
        if not self._root:
            return SEED_BYTES
        return 1 + self._setup.rounds * _DEALS_A_ROUND * len(DECK) + 2 * int(self.max_game_length())

    def make_py_observer(
        self, kind: Any = None, params: Any = None
    ) -> PresentObserver | RecallObserver | None:
        """None, as OpenSpiel expects, unless `kind` is the public information with one player's own."""
        if isinstance(kind, Mapping):  # without a kind, OpenSpiel's C++ passes the parameters first
            kind, params = None, kind
        if params:
            raise HanafudaError(f"An observer takes no parameters, not {brief(params)}.")
        if kind and not (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER):
            return None
        if kind and kind.perfect_recall:
            return RecallObserver(self._setup.layouts(HISTORY_VERSION)[0], HISTORY_VERSION)
        return PresentObserver(self._setup.layouts(self._version)[0], self._version)


def game_of(setup: Setup, chance: str = "seed") -> SpielGame:
    params = {"rules": setup.rules.name, "players": setup.players, "rounds": setup.rounds, "chance": chance}
    return SpielGame(setup.spec.name, params, setup)


def state_from(game: Game, chance: str = "seed") -> MatchState:
    """An OpenSpiel state that goes on from a copy of `game`. Its history starts there.

    With `chance="cards"`, chance nodes take the place of the stock's order and of the later deals.
    """
    if not isinstance(game, Game):
        raise HanafudaError(f"state_from() takes a Game, not {brief(game)}. A view's sample() makes one.")
    return game_of(game.setup, one_of("chance", chance, CHANCE_KINDS)).state_at(RecalledMatch.of(game))


def register(name: str) -> None:
    # OpenSpiel lets go of what is registered after Python has shut down. Only a class survives that.
    class Registered(SpielGame):
        def __init__(self, params: Mapping[str, Any]) -> None:
            super().__init__(name, params)

    pyspiel.register_game(_game_type(name), Registered)
