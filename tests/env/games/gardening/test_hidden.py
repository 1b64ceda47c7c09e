"""What a seat has seen stays known to it, in its view and in the worlds drawn from that."""

from collections import Counter

from scipy.stats import chisquare

from hanafuda_env import Game
from tests.env.games.gardening.support import END, NEXT, PLANT, position
from tests.support import play


def worlds(game, seat, how_many=200):
    view = game.view(seat)
    return [view.sample(seed) for seed in range(how_many)]


def test_worlds_are_uniform_before_anything_is_known():
    game = Game("gardening", players=3, seed=0)
    drawn = worlds(game, 0, 1500)
    for cards in ([one for world in drawn for one in world.hands[2]], [world.stock[-1] for world in drawn]):
        assert chisquare([cards.count(one) for one in game.view(0).unseen]).pvalue > 0.001


def test_a_card_taken_from_a_shelf_stays_in_that_hand():
    game = play(position([13], shelves=[[28]]), 13, 28, 2, END)
    assert game.view(1).known[0] == (28,) and all(28 in world.hands[0] for world in worlds(game, 1))


def test_a_buried_card_stays_at_the_bottom_and_is_then_known_in_the_hand_that_draws_it():
    game = play(position(["curtain"], shelves=[[28]], stock=[18, 19]), "curtain", 28)
    assert {world.stock[-1] for world in worlds(game, 1)} == {28}
    assert play(game, END, 18, END, 19, END).view(0).known[1] == (28,)


def test_the_deer_makes_buried_cards_forgotten_but_what_it_shuffled_reaches_a_hand_only_by_a_draw():
    game = play(
        position(["curtain"], others=[["deer"]], shelves=[[0, 4, 18, 28]]), "curtain", 28, END, "deer"
    )
    returned = {0, 4, 8, 18, 28}
    assert game.view(0).buried == () and returned <= set(game.view(0).unseen)
    assert len({world.stock[-1] for world in worlds(game, 0)}) > 20
    assert all(returned <= set(world.stock) for world in worlds(game, 0))
    play(game, END)
    assert {len(returned & set(world.hands[0])) for world in worlds(game, 1)} == {0, 1}


def test_only_the_two_concerned_see_a_card_pass_between_closed_hands():
    game = play(position(["butterflies", 28], others=[(), ()]), "butterflies", NEXT, 28)
    assert [[len(event.cards) for event in game.events(seat)[-2:]] for seat in range(3)] == [
        [1, 1],
        [1, 1],
        [0, 0],
    ]
    assert game.view(0).known[1] == (28,) and len(game.view(1).known[0]) == 1
    assert game.view(2).known[:2] == ((), ()) and game.view(0).shown == ((), (), ())


def test_a_third_seat_knows_that_at_most_one_known_card_has_passed_and_that_none_is_in_the_stock():
    game = position([1, "butterflies"], others=[(), ()], shelves=[[17, 18, 19]])
    play(game, 1, 18, "butterflies", NEXT, 2)
    found = Counter(tuple(len({17, 18, 19} & set(hand)) for hand in world.hands) for world in worlds(game, 2))
    assert set(found) == {(3, 0, 0), (2, 1, 0)}


def test_nobody_else_can_tell_that_a_planting_is_being_prepared():
    game = position([12, 14, 15])
    before = game.view(1)
    assert play(game, PLANT, 12).phase == game.view(0).phase == "plant" and game.view(0).chosen == (12,)
    assert game.view(1) == before and game.view(1).observation(1).tolist() == before.observation(1).tolist()
