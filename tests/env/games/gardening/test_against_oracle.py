import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from hanafuda_env import Game
from tests.env.games.gardening import oracle
from tests.env.games.gardening.support import END, PLANT, reachable_plantings

EFFECTS = {8, 16, 20, 24, 32, 36, 40, 44} | oracle.RED | oracle.BLUE | oracle.POETRY


class Pair:
    """The engine and the oracle, move for move."""

    def __init__(self, players, seed, max_turns=200):
        self.game, self.rng = (
            Game("gardening", {"max_turns": max_turns}, players, seed=seed),
            random.Random(seed),
        )
        self.plain = oracle.Round(self.game.record().deals[0], max_turns, self.ask, self.luck)

    def ask(self, options):
        assert self.game.legal_actions() == sorted(options)
        self.game.step(action := self.rng.choice(sorted(options)))
        return action

    def luck(self, kind, cards):
        if kind == "shuffle":
            assert sorted(self.game.stock) == sorted(cards)
            return list(self.game.stock)
        (card,) = self.game.events(self.plain.player)[-1].cards
        assert card in cards
        return card

    def move(self, keen):
        """Uniform among whole moves; if `keen`, effects come first, and ribbons fetch them again."""
        plain, hand = self.plain, sorted(self.plain.hands[self.plain.player])
        plantings, others = reachable_plantings(self.game), hand if len(hand) > 5 else [END]
        assert set(plantings) == plain.plantings()
        assert self.game.legal_actions() == others + [PLANT] * bool(plantings)
        moves = [*others, *sorted(plantings, key=sorted)]
        move = self.rng.choice([one for one in moves if keen and one in EFFECTS] or moves)
        if move in plantings:
            self.game = plantings[move]
            plain.plant_from_hand(set(move))
        else:
            self.game.step(move)
            plain.end_turn() if move == END else plain.shelve(move)

    def compare(self):
        game, plain = self.game, self.plain
        assert ([*map(set, game.hands)], list(game.stock)) == (plain.hands, plain.stock)
        assert game.player == (None if plain.ending else plain.player)
        for seat in plain.seats:
            view = game.view(seat)
            assert ([*map(set, view.gardens)], [*map(set, view.shelves)]) == (plain.gardens, plain.shelves)
            assert (set(view.open_hands), list(view.buried), view.turn) == (
                plain.open,
                plain.buried,
                plain.turns,
            )
            known = [
                plain.hands[seat] if holder == seat else cards
                for holder, cards in enumerate(plain.known[seat])
            ]
            assert [*map(set, view.known)] == known


def allows_the_true_world(view, game):
    state, mind = view.states[0], 0 if game.players == 2 else view.seat + 1
    for seat, hand in enumerate(game.hands):
        hidden = sorted(set(hand) - set(view.known[seat]))
        misfits = [
            [not int(slot) >> one & 1 for one in hidden] for slot in state["slots"][mind, seat, : len(hidden)]
        ]
        if hidden and any(
            misfits[row][column] for row, column in zip(*linear_sum_assignment(misfits), strict=True)
        ):
            return False
    return all(int(state["in_stock"][mind]) >> one & 1 for one in game.stock if one not in view.buried)


@settings(max_examples=120)
@given(st.integers(2, 4), st.integers(0, 2**32), st.booleans(), st.sampled_from([200, 200, 200, 20]))
def test_every_position_and_what_each_seat_knows_agree_with_the_oracle(players, seed, keen, max_turns):
    pair = Pair(players, seed, max_turns)
    while not pair.plain.ending:
        pair.move(keen)
        pair.compare()
        view = pair.game.view(pair.rng.randrange(players))
        assert allows_the_true_world(view, pair.game) and allows_the_true_world(view, view.sample(seed))
    assert list(pair.game.scores) == [int(seat == pair.plain.winner) for seat in range(players)]
    assert pair.plain.ending in [event.kind for event in pair.game.events(0)]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_no_seat_is_told_of_a_draw_or_a_choice_that_it_could_not_see(players):
    for seed in range(15):
        pair, seen = Pair(players, seed), [set() for _ in range(players)]
        while not pair.plain.ending:
            plain, before = pair.plain, [set(hand) for hand in pair.plain.hands]
            pair.move(keen=True)
            for seat in range(players):
                seen[seat].update(
                    before[seat],
                    plain.hands[seat],
                    plain.buried,
                    *plain.known[seat],
                    *plain.gardens,
                    *plain.shelves,
                )
                for event in pair.game.view(seat).history:
                    assert event.kind != "choose" or event.seat == seat
                    assert event.kind != "draw" or set(event.cards) <= seen[seat]
