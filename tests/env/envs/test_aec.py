import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from tests.support import every_copier, every_setup_and_toy, points_paid, snapshot, win_paid


def started(seed=0, **options):
    env = hanafuda_env.env(**options)
    env.reset(seed=seed)
    return env


def run(env, seed=0, steps=2**62):
    """Play at random, and return all that the agents were given."""
    rng, given = random.Random(seed), []
    for agent in env.agent_iter(steps):
        observation, reward, terminated, truncated, _ = env.last()
        given.append((agent, reward, terminated, observation["observation"].tobytes()))
        env.step(None if terminated or truncated else rng.choice(np.flatnonzero(observation["action_mask"])))
    return given


def paid(given, env):
    return [sum(reward for one, reward, *_ in given if one == agent) for agent in env.possible_agents]


# PettingZoo advises against the dictionary that holds a mask, except for its own games by name.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy array|space for each agent probably)")
@every_setup_and_toy
def test_pettingzoos_api_test_passes(setup, capsys):
    api_test(hanafuda_env.env(**setup), num_cycles=300)
    assert "Passed API test" in capsys.readouterr().out


@every_setup_and_toy
def test_a_seed_gives_the_same_match_again(setup):
    seed_test(lambda: hanafuda_env.env(**setup))
    assert run(started(1, **setup)) == run(started(1, **setup)) != run(started(2, **setup))


def test_the_registry_makes_the_environment_with_options():
    env = pettingzoo.make("aec", "hanafuda/KoiKoi-v0", rules="japan", rounds=2)
    env.reset(seed=3)
    assert snapshot(env.unwrapped.game) == snapshot(Game("koikoi", "japan", rounds=2, seed=3))


@every_setup_and_toy
def test_each_agent_observes_its_view_and_only_the_mover_has_a_mask(setup):
    env, rng = started(rounds=2, **setup), random.Random(0)
    while True:
        game = env.game
        for seat, agent in enumerate(env.possible_agents):
            given = env.observe(agent)
            assert env.observation_space(agent).contains(given)
            assert np.array_equal(given["observation"], game.view(seat).observation())
            legal = game.legal_actions() if seat == game.player else []
            assert np.flatnonzero(given["action_mask"]).tolist() == legal
        assert env.state_space.contains(env.state())
        if game.is_over:
            break
        assert env.agent_selection == f"player_{game.player}"
        env.step(rng.choice(game.legal_actions()))


@every_setup_and_toy
def test_each_seat_is_paid_its_points_less_the_others_mean_once(setup):
    for seed in range(5):
        env = started(seed, **setup)
        start = env.game.scores
        rewards = paid(run(env, seed), env)
        assert rewards == pytest.approx(points_paid(env.game, start))
        assert sum(rewards) == pytest.approx(0)


@every_setup_and_toy
def test_each_seat_is_paid_for_a_win_once_at_the_end(setup):
    for seed in range(12):
        env = started(seed, reward="win", rounds=1 + seed % 2, **setup)
        given = run(env, seed)
        assert paid(given, env) == pytest.approx(win_paid(env.game))
        assert not any(reward for _, reward, terminated, _ in given if not terminated)


@every_setup_and_toy
def test_a_round_is_paid_by_the_step_that_ends_it_and_by_no_other(setup):
    env, rng = started(**setup), random.Random(0)
    opening = env.game.scores
    while not env.game.is_over:
        round = env.game.round
        env.step(rng.choice(env.game.legal_actions()))
        if env.game.is_over or env.game.round != round:
            assert list(env.rewards.values()) == pytest.approx(points_paid(env.game, opening))
            opening = env.game.scores
        else:
            assert not any(env.rewards.values())


@every_setup_and_toy
@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copied_environment_goes_on_as_the_original_does_into_later_matches(setup, copier):
    env = started(**setup)
    run(env, steps=30)
    twin = copier(env)
    assert run(twin) == run(env)
    twin.reset()
    env.reset()
    assert run(twin) == run(env) != run(started(**setup))


@every_setup_and_toy
def test_a_seeded_reset_keeps_the_options(setup):
    options = setup | {"rounds": 2, "reward": "win"}
    env = started(1, **options)
    run(env)
    env.reset(seed=5, options={"unknown": 1})
    assert snapshot(env.game) == snapshot(Game(**setup, rounds=2, seed=5))
    assert run(env) == run(started(5, **options))


@every_setup_and_toy
def test_an_illegal_action_or_a_bad_reset_changes_nothing(setup):
    env = started(**setup)
    for _ in range(30):
        run(env, steps=1)
        before = pickle.dumps(env)
        with pytest.raises(HanafudaError, match="Illegal action"):
            env.step(int(env.last()[0]["action_mask"].argmin()))
        with pytest.raises(HanafudaError, match="deals"):
            env.reset(seed=1, options={"deals": [{}]})
        assert pickle.dumps(env) == before


def test_using_an_environment_outside_a_match_asks_for_a_reset():
    fresh, finished = hanafuda_env.env(), started(rounds=1)
    run(finished)
    uses = [fresh.last, fresh.state, finished.last]
    for use in (*uses, lambda: fresh.observe("player_0"), lambda: fresh.step(0), lambda: finished.step(None)):
        with pytest.raises(HanafudaError, match=r"reset\(\)"):
            use()


def test_a_finished_agent_steps_only_with_none():
    env = started(rounds=1)
    while not env.game.is_over:
        run(env, steps=1)
    with pytest.raises(HanafudaError, match=r"match is over.*None"):
        env.step(0)
    assert len(run(env)) == 2


@every_copier
def test_copies_of_a_new_environment_deal_differently_and_those_of_a_used_one_alike(copier):
    def stocks(env):
        copies = [copier(env) for _ in range(6)]
        for one in copies:
            one.reset()
        return {one.game.stock for one in copies}

    assert (len(stocks(hanafuda_env.env())), len(stocks(started(seed=None)))) == (6, 1)
