"""A tree's information sets as the engine's states and as views, in batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.players.equilibrium import Keys, history_keys
from hanafuda_agents.search.hands import count_hands, first_hand, next_hand
from hanafuda_agents.solver.sequence_form import BySequence
from hanafuda_agents.solver.tree import Tree
from hanafuda_agents.solver.walk import step_publicly
from hanafuda_env import Game, View
from hanafuda_env.cards import from_bits
from hanafuda_env.core.deals import Deal
from hanafuda_env.core.setup import Histories
from hanafuda_env.core.view import view_of
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count
from hanafuda_env.engine.history import add_events, open_log
from hanafuda_env.engine.jit import Array, State, compiled, kernel
from hanafuda_env.engine.log import LOG
from hanafuda_env.engine.memory import blank, copy_of
from hanafuda_env.engine.state import unseen
from hanafuda_env.envs.matches import States

_CHOICES_A_BATCH = 256  # their states stay in the processor's cache
_PLACE = np.dtype([("choice", np.int64), ("parent", np.int64), ("first_sequence", np.int64)])


def keys_of(tree: Tree, choices: NDArray[np.void]) -> Keys:
    fields = tree.openings[0]["field"][choices["opening"]]
    return history_keys(
        fields, (choices["actions"], choices["length"]), (choices["turned"], choices["turns"])
    )


@dataclass(frozen=True)
class SetBatch:
    tree: Tree
    choices: NDArray[np.void]
    states: States  # [sets] concealed for their movers
    places: NDArray[np.void]  # [sets] each one's row of `choices`, its parent and its first sequence
    covered: int  # how many sets the choices have, with those that are left out

    def histories(self) -> Histories:
        """[sets, ...]. All of a round's events are public, so the sets of a choice have the same."""
        setup, dealer = self.tree.setup, int(self.states["dealer"][0])
        by_choice, kept = setup.new_histories(len(self.choices)), setup.spec.events_with_tokens
        _write_histories(self.tree.openings[dealer], setup.compiled_rules, self.choices, kept, by_choice)
        return by_choice[self.places["choice"]]

    def views(self) -> Iterator[View]:
        choice, events = -1, b""
        for row, own_choice in enumerate(self.places["choice"].tolist()):
            state = self.states[row : row + 1]
            if own_choice != choice:
                choice, events = own_choice, self._events(self.choices[own_choice], state[0])
            yield view_of(self.tree.setup, state, int(state["player"][0]), events)

    def _events(self, choice: np.void, state: np.void) -> bytes:
        """From a match that goes this way. All of a round's events are public, whatever the hands."""
        setup, (played, others_played) = self.tree.setup, map(from_bits, state["played"].tolist())
        field = from_bits(int(self.tree.openings[0]["field"][choice["opening"]]))
        turned = choice["turned"][: choice["turns"]].tolist()
        spare = list(set(setup.cards).difference(played, others_played, field, turned))
        hands = [
            [*cards, *(spare.pop() for _ in range(setup.deal_sizes[0] - len(cards)))]
            for cards in (played, others_played)
        ]
        deal = Deal(int(state["dealer"]), bytes([*hands[0], *hands[1], *field, *turned, *spare]))
        game = Game.from_setup(setup, 0, (deal,))
        for action in choice["actions"][: choice["length"]].tolist():
            game.step(action)
        return game.round_event_rows


@compiled
def _stack_stock(opening: State, choice: Any) -> None:
    for turn in range(choice.turns):
        opening.deck[opening.top + turn] = choice.turned[turn]


@kernel
def _write_histories(
    openings: Array, rules: Array, choices: Array, has_tokens: int, histories: Array
) -> None:
    log = blank(LOG)
    for row in range(len(choices)):
        choice = choices[row]
        state = copy_of(openings[choice.opening])
        interface.deal(state, rules[0], open_log(log))  # again, for its events
        add_events(log.events, log.written, has_tokens, histories[row])
        _stack_stock(state, choice)
        for depth in range(choice.length):
            state.hands[state.player] = 0
            action: Any = np.int64(choice.actions[depth])
            step_publicly(state, rules[0], unseen(state, state.player), action, open_log(log))
            add_events(log.events, log.written, has_tokens, histories[row])


@kernel
def _write_states(
    openings: Array, rules: Array, choices: Array, parents: Array, plan: Array, states: Array, places: Array
) -> tuple[int, int]:
    """Returns how many sets it wrote, which are those that the plan reaches, and how many there are."""
    written = covered = 0
    for row in range(len(choices)):
        choice = choices[row]
        state = copy_of(openings[choice.opening])
        _stack_stock(state, choice)
        for depth in range(choice.length + 1):
            state.hands[state.player] = 0
            hidden = unseen(state, state.player)
            if depth < choice.length:
                action: Any = np.int64(choice.actions[depth])
                step_publicly(state, rules[0], hidden, action, None)
        interface.conceal(state, state.player)
        size = state.hand_sizes[state.player]
        hand = first_hand(hidden, size)
        for number in range(count_hands(hidden, size)):
            parent = parents[choice.first_set + number]
            if plan[parent] > 0:
                state.hands[state.player] = hand
                states[written], place = state, places[written]
                place.choice, place.parent = row, parent
                place.first_sequence = choice.first_sequence + number * count(
                    interface.legal(state, rules[0])
                )
                written += 1
            hand = next_hand(hidden, hand)
        covered += count_hands(hidden, size)
    return written, covered


def reached_sets(tree: Tree, seat: int, dealer: int, plan: BySequence) -> Iterator[SetBatch]:
    """The sets of a tree's seat, in matches that the seat `dealer` deals, unless the plan avoids them.

    A batch comes after those with its parents, so the plan may be filled in on the way. Each batch's arrays
    are written over by the next.
    """
    choices, parents = tree.seats[seat].choices, tree.seats[seat].parents
    most_hands = np.diff(choices["first_set"], append=len(parents)).max(initial=0)
    states, places = (
        tree.setup.new_states(_CHOICES_A_BATCH * most_hands),
        np.zeros(_CHOICES_A_BATCH * most_hands, _PLACE),
    )
    for length in np.unique(choices["length"]):
        level = np.flatnonzero(choices["length"] == length)
        for start in range(0, len(level), _CHOICES_A_BATCH):
            some = choices[level[start : start + _CHOICES_A_BATCH]]
            written, covered = _write_states(
                tree.openings[dealer], tree.setup.compiled_rules, some, parents, plan, states, places
            )
            yield SetBatch(tree, some, states[:written], places[:written], covered)
