import math

import numpy as np
import pytest

import hanafuda_agents
from hanafuda_agents.luck.adjustment import luck_by_round, luck_by_side
from hanafuda_agents.luck.value_function import ValueFunction, fit
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.registry import GAMES
from tests.agents.support import LUCKY_HAND
from tests.support import play_out, set_deal
from tests.toy_game import NAME as TOY

QUICK = ValueFunction(playouts=40)
WORST_MOVES = ValueFunction(slip=1.0, gap_scale=math.inf, playouts=0)
SHORT = {"months": [1, 3, 8, 9], "hand_size": 3, "field_size": 2}


def standard_errors(values):
    return abs(np.mean(values)) / np.std(values) * math.sqrt(len(values))


def matches(agents, how_many, game="koikoi", **setup):
    """With the first agent in seat 0 and the second in the others, so that no symmetry hides a bias."""
    first, others = (hanafuda_agents.load(name, seed=0) for name in agents)
    for seed in range(how_many):
        match = Game(game, seed=seed, **setup)
        while not match.is_over:
            match.step((others if match.player else first).act(match))
        yield match


@pytest.mark.parametrize("game", GAMES)
def test_luck_has_a_mean_of_zero_however_unequal_the_players(game):
    played = list(matches(["easy", "random"], 120, game, rounds=1))
    results = [one.setup.share_of(one.scores, 0) - 1 / one.setup.sides for one in played]
    luck = np.array([luck_by_side(one, value_function=QUICK) for one in played])
    assert standard_errors(results) > 4
    assert standard_errors(luck[:, 0]) < 3 and abs(luck.sum(axis=1)).max() < 1e-9


@pytest.mark.parametrize("value_function", [QUICK, WORST_MOVES])
def test_luck_has_a_mean_of_zero_over_several_rounds_also_with_a_bad_value_function(value_function):
    played = matches(["easy", "random"], 400, rounds=3, rules=SHORT)
    assert standard_errors([luck_by_side(one, value_function=value_function)[0] for one in played]) < 3


def test_the_stocks_order_is_no_luck_to_one_who_sees_it():
    played = list(matches(["nightmare,nodes=3000", "easy"], 150, rounds=1))
    as_if_fair, as_seen = ([luck_by_side(one, seen, QUICK)[0] for one in played] for seen in (False, True))
    assert standard_errors(as_seen) < 3 < standard_errors(as_if_fair)


def test_most_of_the_result_between_equal_players_is_luck():
    played = list(matches(["easy", "easy"], 30, rounds=3))
    results = np.array([one.setup.share_of(one.scores, 0) for one in played])
    adjusted = results - [luck_by_side(one)[0] for one in played]
    assert adjusted.var() < results.var() / 10


def test_a_match_won_by_its_deal_is_all_luck_of_the_deal():
    game = play_out(Game(rounds=1, deals=[set_deal(LUCKY_HAND, dealer=1)], seed=0))
    ((deal, draws),) = luck_by_round(game, False, ValueFunction())
    assert game.winners == (0,)
    assert 0.5 < deal[0] < 0.7 and draws == pytest.approx([0, 0])  # more than half, as the other dealt


def test_the_rounds_add_up_and_a_stored_match_has_the_same_luck():
    game = play_out(Game(rounds=3, seed=5))
    luck = luck_by_side(game, value_function=QUICK)
    assert np.sum(luck_by_round(game, False, QUICK), axis=(0, 1)) == pytest.approx(luck)
    assert luck_by_side(game.record().final(), value_function=QUICK).tolist() == luck.tolist()


@pytest.mark.parametrize(("rounds", "rounds_left"), [(3, 1), (3, 2), (40, 39)])
def test_equity_rises_with_the_lead_and_with_dealing_next(rounds, rounds_left):
    game = Game(rounds=rounds, seed=0)
    states = game.states.copy()
    states["status"], states["round"] = 1, rounds - rounds_left - 1

    def equity(lead, dealer):
        states["scores"], states["next_dealer"] = (30 + lead // 2, 30 - lead // 2), dealer
        return fit(game.setup, ValueFunction()).equities(states)[0]

    assert 0 < equity(-20, 0) < equity(0, 1) < 0.5 < equity(0, 0) < equity(20, 1) < 1


def test_a_game_without_a_strategy_is_refused(toy):
    with pytest.raises(HanafudaError, match="has no strategy for the bots, which measuring luck needs"):
        luck_by_side(play_out(Game(TOY, seed=0)))
