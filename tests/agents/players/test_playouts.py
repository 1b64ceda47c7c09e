import numpy as np
import pytest
import torch

from hanafuda_agents import load, network
from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.playouts import Playouts
from hanafuda_env import Game
from tests.support import every_game


def playouts_and_worlds(game, others=None):
    view, champion = game.view(game.player), load("champion")
    champion.prepare_for_setup(game.setup)
    worlds = game.setup.new_states(40)
    kernels.draw(view.states, game.setup.compiled_rules, np.uint64(0), worlds, np.empty(40))
    moves = np.resize(view.legal_actions(), 40)
    return Playouts(champion, others or champion, view, np.random.default_rng(0)), worlds, moves


@every_game
@pytest.mark.parametrize("forecast_share", [0.3, 1.0])
def test_compiled_playouts_give_what_those_for_any_network_do(setup, forecast_share):
    playouts, worlds, moves = playouts_and_worlds(Game(**setup, seed=3))
    values = playouts.play_on(worlds.copy(), moves, forecast_share)
    assert values == pytest.approx(playouts.play_on_in_batches(worlds, moves, forecast_share), abs=1e-6)
    assert len(set(values)) > 10


def test_the_other_seats_play_by_their_own_network():
    game = Game(seed=3)
    torch.manual_seed(0)
    playouts, worlds, moves = playouts_and_worlds(game, load(network(kind="afterstates", width=64)))
    values = playouts.play_on(worlds.copy(), moves, 0.3)
    assert values == pytest.approx(playouts.play_on_in_batches(worlds.copy(), moves, 0.3), abs=1e-6)
    assert values.mean() > playouts_and_worlds(game)[0].play_on(worlds, moves, 0.3).mean()
