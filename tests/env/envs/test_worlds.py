"""A view's worlds, held to the Games that they stand for."""

import copy
import pickle

import numpy as np
import pytest

from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.registry import GAMES


def some_way_in(name="koikoi", rounds=2):
    game = Game(name, rounds=rounds, seed=1)
    for _ in range(5):
        game.step(game.legal_actions()[0])
    return game


@pytest.mark.parametrize("name", GAMES)
def test_worlds_fit_the_view_and_play_to_the_end_as_games_do(name):
    view, rng = some_way_in(name).view(1), np.random.default_rng(0)
    worlds = view.worlds(4, seed=3)
    games = list(worlds)
    assert all(game.view(1) == view for game in games) and len({game.view(0) for game in games}) > 2
    assert games[0].states.tobytes() == view.sample(3).states.tobytes()
    while not worlds.is_over.all():
        masks, seen = worlds.action_mask(), worlds.observation()
        actions = (masks * rng.random(masks.shape)).argmax(axis=1)
        for game, mask, observation, action in zip(games, masks, seen, actions, strict=True):
            assert np.flatnonzero(mask).tolist() == game.legal_actions()
            assert np.array_equal(observation, game.view(game.player or 0).observation())
            if not game.is_over:
                game.step(action)
        worlds.step(actions)
        assert worlds.player.tolist() == [game.mover for game in games]
    assert worlds.scores.tolist() == [list(game.scores) for game in games]
    assert worlds.round.tolist() == [game.round for game in games]
    assert worlds[::-1][0].view(0) == games[-1].view(0)


def test_worlds_tell_nothing_of_the_true_hidden_cards():
    game = some_way_in()
    one, two = (source.view(0).worlds(8, seed=0) for source in (game, game.view(0).sample(5)))
    assert one.matches.states.tobytes() == two.matches.states.tobytes()


@pytest.mark.parametrize("seat", [None, 0, 1])
def test_any_seat_is_observed_in_any_version(seat):
    worlds = some_way_in().view(0).worlds(3, seed=0)
    expected = [game.view(game.player if seat is None else seat).observation(1) for game in worlds]
    assert np.array_equal(worlds.observation(1, seat), expected)


@pytest.mark.parametrize(
    "twin_of", [lambda one: one.copy(), copy.copy, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))]
)
def test_a_copy_moves_by_itself_and_draws_the_same_cards(twin_of):
    worlds = some_way_in().view(0).worlds(3, seed=0)[[2, 0, 0]]
    twin, before, actions = twin_of(worlds), worlds.observation(), worlds.action_mask().argmax(axis=1)
    twin.step(actions[1:], where=np.array([False, True, True]))
    assert np.array_equal(worlds.observation(), before)
    assert (twin.observation() == before).all(axis=1).tolist() == [True, False, False]
    worlds.step(actions)
    assert np.array_equal(twin[1:].observation(), worlds[1:].observation())
    assert twin[1].view(0) == twin[2].view(0) == worlds[1].view(0)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda worlds, legal: worlds.step([legal[0], 49, legal[2]]), "World 1: "),
        (lambda worlds, legal: worlds.step([legal[0], 10**6, legal[2]]), "World 1: "),
        (lambda worlds, legal: worlds.step(legal[:2]), "Expected 3 actions"),
        (lambda worlds, legal: worlds.step(legal[[0, 0]], where=[0, 0]), "names a world twice"),
        (lambda worlds, legal: worlds[[0, 3]], "Cannot select from 3 worlds"),
        (lambda worlds, legal: worlds[None], "Select worlds by"),
        (lambda worlds, legal: worlds.observation(seat=2), "seat"),
        (lambda worlds, legal: worlds[0].view(0).worlds(0), "number of worlds"),
    ],
)
def test_bad_input_is_refused_and_moves_nothing(use, message):
    worlds = some_way_in().view(0).worlds(3, seed=0)
    before = worlds.observation()
    with pytest.raises(HanafudaError, match=message):
        use(worlds, worlds.action_mask().argmax(axis=1))
    assert np.array_equal(worlds.observation(), before)
