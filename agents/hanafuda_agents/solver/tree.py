"""A round in sequence form, with perfect recall: each seat's information sets, and a sparse payoff matrix.

A sequence is all of one seat's choices up to some action. Seat 0 of a tree is the dealer.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.solver import walk
from hanafuda_agents.solver.size import check_solvable, estimate_size
from hanafuda_env.cards import to_bits
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import single
from hanafuda_env.engine.log import LOG
from hanafuda_env.envs.matches import States

_ENTRIES_A_CALL = 1 << 20  # so that Ctrl-C is heard between the calls of a kernel


class Decisions(NamedTuple):
    """One seat's. A set comes after its parent's set, and its sequences after those of the sets before it."""

    choices: NDArray[np.void]  # of walk.CHOICE
    parents: NDArray[np.int32]  # [sets] the sequence that leads to each
    widths: NDArray[np.uint8]  # [sets] how many actions each has
    sequences: int  # with the empty one


class Payoffs(NamedTuple):
    """Some entries of the matrix."""

    sequences: NDArray[np.int32]  # [2, entries] by seat
    values: NDArray[np.float32]  # [entries] the dealer's payoff, times the chance of the cards


@dataclass(frozen=True)
class Tree:
    setup: Setup
    openings: tuple[States, ...]  # by the dealer's seat: [fields] the states as dealt, with arbitrary hands
    seats: tuple[Decisions, ...]
    payoffs: tuple[Payoffs, ...]

    @property
    def information_sets(self) -> int:
        return sum(len(seat.parents) for seat in self.seats)

    def without_choices(self) -> "Tree":
        """A smaller tree, which can be solved but no longer tells what its information sets stand for."""
        return replace(
            self, seats=tuple(seat._replace(choices=seat.choices[:0].copy()) for seat in self.seats)
        )


def _openings(setup: Setup, dealer: int) -> Iterator[States]:
    (hand_size, field_size), rules, log = setup.deal_sizes, setup.compiled_rules, np.zeros(1, LOG)
    for field in itertools.combinations(setup.cards, field_size):
        others = [card for card in setup.cards if card not in field]
        deck = bytes([*others[: 2 * hand_size], *field, *others[2 * hand_size :]])
        states = setup.new_states(1)
        single.begin(states, rules, np.uint64(0), dealer, log)
        if single.deal(states, rules, np.frombuffer(deck, np.uint8), log) != single.REFUSED:
            yield states


class _Builder:
    """The walk's stack and buffers, and what has been taken from them."""

    def __init__(self, setup: Setup, fields: int) -> None:
        self.setup = setup
        hand_size, field_size = setup.deal_sizes
        hands = math.comb(len(setup.cards) - field_size, hand_size)
        self.chance = 1 / (fields * hands * math.comb(len(setup.cards) - field_size - hand_size, hand_size))
        depths, room = walk.MAX_ACTIONS + 1, _ENTRIES_A_CALL + hands * hands
        self.states, self.frames = setup.new_states(depths), np.zeros(depths, walk.FRAME)
        self.cursors, self.sums = np.zeros(1, walk.CURSOR), np.zeros((depths, hands, hands))
        self.cursors["sequences"] = 1
        self.choices = np.zeros(room, walk.CHOICE)
        self.sets = np.empty((2, room), np.int32), np.empty((2, room), np.uint8)
        self.entries = np.empty((2, room), np.int32), np.empty(room, np.float32)
        # By seat: the choices, parents and widths. A bytearray grows in place, so no memory is held twice.
        self.found = [(bytearray(), bytearray(), bytearray()) for _ in range(2)]
        self.payoffs: list[Payoffs] = []

    def walk_from(self, number: int, opening: np.void) -> Iterator[int]:
        """Yields how many information sets it has found since it last did."""
        self.states[0] = opening
        root, cursor = self.frames[0], self.cursors[0]
        root["hidden"], root["chance"] = to_bits(self.setup.cards) & ~opening["field"], self.chance
        root["action"] = root["last_choice"] = walk.NONE
        cursor["opening"], cursor["depth"] = number, 0
        stack = self.states, self.setup.compiled_rules, self.frames, self.cursors, self.sums
        while True:
            walk.walk(*stack, self.choices, self.sets, self.entries, _ENTRIES_A_CALL)
            if cursor["depth"] < 0:
                return
            yield self.empty_buffers()

    def empty_buffers(self) -> int:
        cursor = self.cursors[0]
        choices, sets = self.choices[: cursor["buffered_choices"]], cursor["buffered_sets"].tolist()
        for seat, found in enumerate(self.found):
            columns = choices[choices["seat"] == seat], *(column[seat, : sets[seat]] for column in self.sets)
            for stored, column in zip(found, columns, strict=True):
                stored.extend(column.tobytes())
        (sequences, values), filled = self.entries, cursor["buffered_payoffs"]
        self.payoffs.append(Payoffs(sequences[:, :filled].copy(), values[:filled].copy()))
        cursor["buffered_choices"] = cursor["buffered_sets"] = cursor["buffered_payoffs"] = 0
        return sum(sets)

    def decisions(self, seat: int) -> Decisions:
        choices, parents, widths = self.found[seat]
        return Decisions(
            np.frombuffer(choices, walk.CHOICE),
            np.frombuffer(parents, np.int32),
            np.frombuffer(widths, np.uint8),
            int(self.cursors["sequences"][0, seat]),
        )


def build_tree(setup: Setup, progress: bool = False) -> Tree:
    check_solvable(setup)
    openings = tuple(np.concatenate(list(_openings(setup, dealer))) for dealer in range(2))
    builder = _Builder(setup, len(openings[0]))
    with progress_bar(
        "information sets", round(estimate_size(setup).information_sets), 0, progress
    ) as advance:
        for number, opening in enumerate(openings[0]):
            for found in builder.walk_from(number, opening):
                advance(found, "building the tree")
    builder.empty_buffers()
    return Tree(setup, openings, (builder.decisions(0), builder.decisions(1)), tuple(builder.payoffs))
