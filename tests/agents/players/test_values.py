"""Agents on a view's worlds, and their chances of winning."""

from pathlib import Path

import numpy as np
import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_agents import load
from hanafuda_agents.networks.checkpoints import write_checkpoint
from hanafuda_env import Game, HanafudaError
from tests.agents.support import Lowest, small_network
from tests.support import DATA


def play_to_the_end(worlds, agent):
    while not worlds.is_over.all():
        worlds.step(agent.act_batch(worlds))


@pytest.mark.parametrize("name", ["champion,greedy=true", "easy", Lowest])
def test_an_agent_plays_in_worlds_as_in_their_games(name):
    agent, worlds = load(name), Game(seed=0, rounds=1).view(0).worlds(5, seed=0)
    while not worlds.is_over.all():
        actions = agent.act_batch(worlds)
        assert actions.tolist() == [0 if game.is_over else agent.act(game) for game in worlds]
        worlds.step(actions)


def test_an_equilibrium_knows_the_history_from_before_the_worlds():
    agent = load(DATA / "equilibrium-v1.safetensors", seed=0)
    game = Game(rules=agent.trained_for.rules, seed=0)
    game.step(agent.act(game))
    worlds = game.view(game.player).worlds(200, seed=0)
    played = np.bincount(agent.act_batch(worlds), minlength=50) / 200
    assert played == pytest.approx(agent.policy(game), abs=0.1)


@pytest.mark.parametrize(("game", "lead"), [("koikoi", 15), ("blumenkoenig", 60)])
def test_the_champions_values_foretell_its_own_results_for_every_seat(game, lead):
    agent, start = load("champion", seed=0), Game(game, seed=0)
    start.states["round"] = start.rounds - 1
    rival = (start.player + 1) % start.players
    start.states["scores"][0, rival] = start.states["opening_scores"][0, rival] = lead
    view = start.view(start.player)
    worlds, chances = view.worlds(500, seed=0), agent.values(view)
    assert agent.values(worlds) == pytest.approx(np.tile(chances, (500, 1)))  # no hidden card counts
    play_to_the_end(worlds, agent)
    final = agent.values(worlds)
    assert final[0].tolist() == [view.setup.share_of(worlds[0].scores, seat) for seat in range(view.players)]
    assert chances.sum() == pytest.approx(1) and chances.argmax() == rival
    assert chances == pytest.approx(final.mean(axis=0), abs=0.12)


@pytest.mark.parametrize(("game", "players"), [("koikoi", 2), ("blumenkoenig", 4)])
def test_a_value_head_is_read_on_the_scale_of_the_reward_for_a_win(game, players, tmp_path):
    network = hanafuda_agents.network(game, players=players, kind="mlp", width=4)
    network.value.weight.data.zero_(), network.value.bias.data.zero_()
    one = Game(game, players=players, seed=0)
    write_checkpoint(network, tmp_path / "net", one.setup, 0, {"win_value": True})
    assert load(tmp_path / "net").values([one, one.view(one.player)])[:, one.player] == pytest.approx(
        1 / players
    )


def test_a_stored_checkpoint_of_ppo_and_a_search_have_values():
    game = Game(seed=0)
    assert load(DATA / "run-v1").values(game).shape == (2,)
    assert load("master").values(game).tolist() == load("champion").values(game).tolist()


@pytest.mark.parametrize("info", [{}, {"reward": "points"}, {"reward": "win", "win_value": False}])
def test_a_value_of_another_meaning_is_refused(info, tmp_path):
    write_checkpoint(small_network(), Path(tmp_path, "net"), Game().setup, 0, info)
    for agent in (load(tmp_path / "net"), load("easy")):
        with pytest.raises(HanafudaError, match="has no values"):
            agent.values(Game())


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        (lambda game: game.view(1 - game.player), "is to move"),
        (lambda game: [], "one or more views"),
        (lambda game: [game, Game(rounds=2)], "of the same game"),
        (lambda game: hanafuda_env.vector("koikoi", 2), "Expected a view or a game"),
    ],
)
def test_what_cannot_be_valued_is_refused(positions, message):
    with pytest.raises(HanafudaError, match=message):
        load("champion").values(positions(Game(seed=0)))
