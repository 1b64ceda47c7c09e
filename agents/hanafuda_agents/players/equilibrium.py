"""An agent that plays a solved game's strategy, and its file. docs/reference/formats.md describes that."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent
from hanafuda_agents.networks.tensor_files import read_arrays, write_arrays
from hanafuda_agents.players.policy import sample_actions
from hanafuda_agents.search.hands import hand_number
from hanafuda_env import Game, View
from hanafuda_env.cards import to_bits
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, first, rest
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.engine.state import unseen
from hanafuda_env.envs.matches import Matches, Rows, States
from hanafuda_env.support.errors import HanafudaError, found_in
from hanafuda_env.support.schema import Number, Schema, Whole
from hanafuda_env.version import __version__

CONTENT, EQUILIBRIUM_FORMAT = "equilibrium", 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Keys = NDArray[np.uint64]


class Strategy(NamedTuple):
    keys: Keys  # [choices] sorted: the public histories after which the mover has a choice
    starts: NDArray[np.int32]  # [choices] where the weights of each begin
    weights: NDArray[np.float32]  # from there: by the hand's number, and then by legal action


class _Header(Schema):
    game: str
    rules: dict[str, Any]
    iterations: Whole
    exploitability: Number
    value: Number
    written_by: str


def history_keys(fields: Array, *lists: tuple[Array, Array]) -> Keys:
    """A hash of each dealt field, the actions since, and the turned cards.

    The two `lists` each come as an array [rows, room] and the rows' lengths.
    """
    keys: Keys = np.array(fields, np.uint64)
    for numbers, lengths in lists:
        for place in range(np.max(lengths, initial=0)):
            mixed = (keys ^ keys >> np.uint64(32)) * _MULTIPLIER + numbers[:, place].astype(np.uint64)
            keys = np.where(place < lengths, mixed, keys)
    return keys


@kernel
def _look_up(states: Array, rules: Array, rows: Array, starts: Array, weights: Array, out: Array) -> bool:
    """Write each mover's weights by action. A start of -1 is for no choice. False if any are missing."""
    for line in range(len(rows)):
        state = states[rows[line]]
        hand, actions = state.hands[state.player], interface.legal(state, rules[0])
        if not rest(actions):
            out[line, first(actions)] = 1
            continue
        place = starts[line] + hand_number(hand | unseen(state, state.player), hand) * count(actions)
        if starts[line] < 0 or place + count(actions) > len(weights):
            return False
        total = 0.0
        for offset in range(count(actions)):
            total += weights[place + offset]
        for offset in range(count(actions)):
            out[line, first(actions)] = weights[place + offset] if total > 0 else 1
            actions = rest(actions)
    return True


class Equilibrium(Agent):
    """It remembers the whole round, and plays alike in either seat."""

    name = "equilibrium"

    def __init__(self, setup: Setup, strategy: Strategy) -> None:
        self.trained_for, self.strategy = setup, strategy

    def prepare_for_setup(self, setup: Setup) -> None:
        own = self.trained_for
        if setup == own:
            return
        if not setup.rules.plays_like(own.rules):
            other = "other " * (setup.rules.name == own.rules.name)
            raise HanafudaError(
                f"{self.name} is an equilibrium of {own.spec.title} under {own.rules.name} rules, and cannot "
                f"play {setup.spec.title} under {other}{setup.rules.name} rules."
            )
        if setup.rounds > 1:
            raise HanafudaError(f"{self.name} is an equilibrium of one round, not of {setup.rounds:,}.")

    def read_only_parts(self) -> tuple[object, ...]:
        return (self.strategy,)

    def weights_fingerprint(self) -> str:
        return hashlib.blake2b(self.strategy.weights.data, digest_size=6).hexdigest()

    def policies(self, states: States, rows: Rows, keys: Keys) -> NDArray[np.float64]:
        """[rows, actions], for the movers of states whose public histories have these keys."""
        known, starts, weights = self.strategy
        places = np.searchsorted(known, keys)
        found = np.full(len(rows), -1)
        if len(known):
            places = places.clip(max=len(known) - 1)
            found[:] = np.where(known[places] == keys, starts[places], -1)
        out = np.zeros((len(rows), self.trained_for.spec.num_actions))
        if not _look_up(states, self.trained_for.compiled_rules, rows, found, weights, out):
            raise HanafudaError(f"{self.name} has no strategy for this position: no deal leads to it.")
        out /= out.sum(axis=1, keepdims=True)
        return out

    def policy(self, view: View | Game) -> NDArray[np.float64]:
        given: View = self.visible_position(view)
        self.prepare_for_setup(given.setup)
        history, retrace = given.history, given.setup.spec.retrace
        dealt = [to_bits(event.cards) for event in history if event.kind == "deal"]
        if not dealt or retrace is None:
            raise HanafudaError(f"{self.name} needs the round's history, which a position from cards lacks.")
        actions = retrace(given.sample(0), history)[1]
        turned = [event.cards[0] for event in history if event.kind == "turn"]
        keys = history_keys(dealt, *((np.array([one]), np.array([len(one)])) for one in (actions, turned)))
        return np.asarray(self.policies(given.states, np.zeros(1, np.int64), keys)[0])

    def choose(self, view: View) -> int:
        return int(sample_actions(self.policy(view)[None], self._own_rng.random(1))[0])

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        """Of the deck it reads only the dealt field and the cards turned so far."""
        if not matches.have_records:
            return super().act_in_matches(matches, rows)
        self.prepare_for_setup(matches.setup)
        (hand_size, field_size), decks = self.trained_for.deal_sizes, matches.states["deck"][rows]
        stock = 2 * hand_size + field_size
        fields = (1 << decks[:, 2 * hand_size : stock].astype(np.int64)).sum(axis=1)
        turned = decks[:, stock:], matches.states["top"][rows] - stock
        keys = history_keys(fields, (matches.moves[rows], matches.lengths[rows]), turned)
        return sample_actions(self.policies(matches.states, rows, keys), self._own_rng.random(len(rows)))


def write_equilibrium(path: Path, agent: Equilibrium, figures: Mapping[str, Any]) -> None:
    setup = agent.trained_for
    entries = {
        "game": setup.spec.name,
        "rules": setup.rules.to_dict() | {"rounds": 1},
        "written_by": __version__,
    }
    header = _Header.parse({**entries, **figures}, CONTENT).model_dump(mode="json")
    write_arrays(path, CONTENT, EQUILIBRIUM_FORMAT, header, agent.strategy._asdict())


def _checked(arrays: Mapping[str, NDArray[Any]]) -> Strategy:
    kinds = {name: (array.dtype.name, array.ndim) for name, array in arrays.items()}
    if kinds == {"keys": ("uint64", 1), "starts": ("int32", 1), "weights": ("float32", 1)}:
        keys, starts, weights = strategy = Strategy(**arrays)
        are_weights = weights.min(initial=0) >= 0 and np.isfinite(weights.max(initial=0))
        if len(keys) == len(starts) and (keys[1:] > keys[:-1]).all() and are_weights:
            return strategy
    raise HanafudaError("its strategy is damaged.")


def read_equilibrium(path: Path) -> Equilibrium:
    entries, arrays = read_arrays(path, CONTENT, EQUILIBRIUM_FORMAT)
    header = _Header.parse(entries, str(path))
    with found_in(str(path)):
        agent = Equilibrium(make_setup(header.game, header.rules | {"preset": "none"}), _checked(arrays))
    agent.name = str(path)
    return agent
