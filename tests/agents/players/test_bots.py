import subprocess
import sys

import numpy as np
import pytest

import hanafuda_env
from hanafuda_agents import arena, load
from hanafuda_env import Game, HanafudaError
from tests.agents.support import BOTS, LUCKY_HAND, environment, make
from tests.support import (
    KOIKOI,
    KOIKOI_SETUPS,
    SETUPS,
    STOP,
    every_game,
    every_koikoi_deck,
    every_setup,
    play,
    play_out,
    positions,
    set_deal,
    setup_id,
    snapshot,
)

every_agent = pytest.mark.parametrize("name", [*BOTS, "network", "user"])
every_thinker = pytest.mark.parametrize("name", ["easy", "hard,simulations=300", "nightmare,nodes=20000"])


def actions_of(agent, setup):
    return play_out(Game(**setup, rounds=2, seed=3), policy=lambda game, _: agent.act(game)).record().actions


@every_setup
@every_agent
def test_an_agent_acts_legally_and_leaves_the_game_unchanged(setup, name):
    agent = make(name, 0, setup)
    for game in positions(Game(**setup, rounds=1, seed=1)):
        if not game.is_over:
            before = snapshot(game), game.record()
            action = agent.act(game)
            assert type(action) is int and action in game.legal_actions()
            assert (snapshot(game), game.record()) == before


@every_game
@every_agent
def test_the_same_seed_gives_the_same_play(setup, name):
    assert actions_of(make(name, 5, setup), setup) == actions_of(make(name, 5, setup), setup)


@pytest.mark.parametrize("name", ["random", "hard,simulations=30", "network", "user"])
def test_another_seed_gives_other_play(name):
    assert actions_of(make(name, 5), {}) != actions_of(make(name, 6), {})


@every_game
@every_agent
def test_act_batch_gives_each_environment_a_legal_action_across_match_ends(setup, name):
    agent, batch = make(name, 0, setup), hanafuda_env.vector(**setup, num_envs=3, rounds=1, seed=0)
    step, ends = batch.reset(), 0
    while ends < 4:
        actions = agent.act_batch(batch)
        assert step.action_mask[np.arange(3), actions].all()
        step = batch.step(actions)
        ends += step.done.sum()


@every_game
@every_agent
def test_a_policy_sums_to_one_over_the_legal_actions(setup, name):
    agent = make(name, 0, setup)
    for game in positions(Game(**setup, rounds=1, seed=2)):
        if not game.is_over:
            policy = agent.policy(game if agent.sees_all else game.view(game.player))
            assert policy.shape == (game.setup.spec.num_actions,) and policy.min() >= 0
            assert policy[game.legal_actions()].sum() == pytest.approx(1) == policy.sum()


@every_agent
def test_an_agent_refuses_a_position_in_which_it_has_no_move(name):
    agent, game = make(name, 0), Game(rounds=1, seed=0)
    with pytest.raises(HanafudaError, match=r"is to move|needs the game"):
        agent.policy(game.view(1 - game.player))
    with pytest.raises(HanafudaError, match="takes a Game"):
        agent.act(game.view(game.player))
    with pytest.raises(HanafudaError, match="match is over"):
        agent.act(play_out(game))


@every_thinker
def test_a_bot_stops_when_that_wins_the_last_round(name):
    # Seat 1 takes two lights, and holds a third that it can capture.
    stock = ["moon", "sake cup"]
    deal = set_deal(["curtain"], ["crane", "phoenix"], [2, 10, 30, 34, 46], stock, dealer=1)
    game = play(Game(rounds=1, deals=[deal]), "crane", "curtain")
    assert game.legal_actions() == [STOP, KOIKOI]
    assert play(game.clone(), STOP).winners == (0,)
    assert load(name, seed=0).act(game) == STOP


@every_thinker
def test_a_bot_calls_koikoi_when_stopping_would_lose_the_match(name):
    lucky = set_deal(hand1=LUCKY_HAND, dealer=1)
    deal = set_deal(["curtain", "moon"], [], [10, 30, 34], ["sake cup"], bottom=[29, 31], dealer=0)
    game = play(Game(rounds=2, deals=[lucky, deal]), STOP, "curtain")
    assert game.legal_actions() == [STOP, KOIKOI]
    assert play(game.clone(), STOP).winners == (1,)
    assert load(name, seed=0).act(game) == KOIKOI


def minimax_lead(game, seat):
    if game.is_over:
        return game.scores[seat] - game.scores[1 - seat]
    leads = [minimax_lead(play(game.clone(), action), seat) for action in game.legal_actions()]
    return max(leads) if game.player == seat else min(leads)


@every_koikoi_deck
def test_nightmare_finds_the_exact_minimax_value_late_in_the_last_round(setup):
    agent, values, mattered = load("nightmare,nodes=100000", seed=0), {}, 0
    for seed in range(40):
        for game in positions(Game(**setup, rounds=1, seed=seed), seed):
            if sum(map(len, game.hands)) > 6 or len(game.legal_actions()) < 2:
                continue
            leads = {one: minimax_lead(play(game.clone(), one), game.player) for one in game.legal_actions()}
            action, value, exact = agent._solve(game.setup, game.states)
            best = max(leads.values())
            assert exact and leads[action] == leads[agent.act(game)] == best
            assert values.setdefault(best, value) == pytest.approx(value, abs=1e-6)
            mattered += min(leads.values()) < best
    assert mattered >= 10
    assert sorted(values) == sorted(values, key=values.get)


def test_nightmare_does_not_call_a_value_exact_that_its_budget_did_not_reach():
    game = Game(seed=0, deals=[set_deal()])
    action, _, exact = load("nightmare,nodes=100")._solve(game.setup, game.states)
    assert action in game.legal_actions() and not exact


def test_bots_and_their_arena_never_import_torch():
    program = f"""
import sys, gymnasium, hanafuda_app.cli
gymnasium.make("hanafuda_agents:KoiKoi-v0").reset(seed=0)
try:
    hanafuda_app.cli.main(["arena", *{BOTS}, "--matches=2", "--rounds=1", "--workers=1"])
finally:
    print("torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], env=environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, "False"), done.stderr


@pytest.mark.parametrize("setup", SETUPS[len(KOIKOI_SETUPS) :], ids=setup_id)
@pytest.mark.parametrize(
    ("better", "worse", "matches"),
    [("easy", "random", 240), ("nightmare,nodes=10000", "easy", 120), ("hard,simulations=10", "random", 120)],
)
def test_a_bot_wins_more_than_an_equal_share_at_every_player_count(setup, better, worse, matches):
    matches *= 4 if setup["players"] > 4 else 1  # each deal is played from every seat
    results = arena([better, worse], **setup, rounds=1, matches=matches, workers=1)
    assert results.pairs[0].win_rate_low > results.equal_share == 1 / Game(**setup).sides
