import contextlib
import functools
import itertools

import numpy as np
import pytest

from hanafuda_agents import Agent, load
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.registry import find_game
from hanafuda_env.envs.matches import Matches
from tests.agents.support import LUCKY_HAND, make
from tests.support import (
    every_setup,
    is_swapped,
    never_stopping,
    play_out,
    positions,
    rare_phases,
    set_deal,
    swap_hidden,
)


def as_row(game):
    """The game as the arena and the Gymnasium environments hold one."""
    matches = Matches(game.setup, [0])
    matches.states[:] = game.states
    matches.game = lambda row: game
    return matches, matches.rows


@functools.cache
def twins_in_each_phase(game, rules, players):
    """Pairs of positions that differ only in what the mover cannot see."""
    table, found = {"game": game, "rules": rules, "players": players}, {}
    phases = set(find_game(game).phases) - {"over"}
    starts = (Game(**table, rounds=2, seed=seed) for seed in range(200))
    with contextlib.suppress(HanafudaError):  # only some rules have lucky hands
        starts = itertools.chain([Game(**table, rounds=1, seed=0, deals=[set_deal(LUCKY_HAND)])], starts)
    for number, start in enumerate(starts):
        for now in positions(start, number, never_stopping):
            if not now.is_over:
                found.setdefault(now.phase, []).append(now.clone())
        if number > 3 and phases - set(found) <= rare_phases(table):
            break
    assert phases - set(found) <= rare_phases(table)
    chosen = [seen[place] for seen in found.values() for place in (0, len(seen) // 2)]
    pairs = [(swap_hidden(one, one.player, seed), one) for one in chosen for seed in range(2)]
    assert sum(is_swapped(*pair) for pair in pairs) > len(pairs) * 0.75
    return pairs


@every_setup
@pytest.mark.parametrize(
    "name", ["random", "easy", "hard,simulations=30", "network", "champion", "master,simulations=8", "user"]
)
@pytest.mark.filterwarnings("ignore::hanafuda_env.HanafudaNotice")
def test_shuffling_what_a_seat_cannot_see_changes_nothing_that_a_fair_agent_does(setup, name):
    agent = make(name, 0, setup)

    def conduct(game):
        agent.reseed(1)
        policy = agent.policy(game.view(game.player)).tolist()
        return policy, agent.act(game), agent.act_in_matches(*as_row(game)).tolist()

    for twin, game in twins_in_each_phase(**setup):
        assert conduct(twin) == conduct(game)


class Spy(Agent):
    sees_all = True

    def choose(self, game):
        self.given = game
        return game.legal_actions()[0]


@pytest.mark.parametrize("by_row", [False, True])
def test_an_agent_that_sees_all_gets_the_cards_but_not_the_later_deals_or_the_seed(by_row):
    def given(game):
        spy = load(Spy, seed=7)
        spy.act_in_matches(*as_row(game)) if by_row else spy.act(game)
        return spy.given

    deal = set_deal()
    game = Game(rounds=3, seed=7, deals=[deal])
    seen = given(game)
    assert (seen.hands, seen.stock) == (game.hands, game.stock)
    with pytest.raises(HanafudaError, match="no record"):
        seen.record()
    same_round = Game(rounds=3, seed=8, deals=[deal, set_deal(seed=1)])
    assert given(same_round).__getstate__() == seen.__getstate__()
    assert play_out(seen).stock != play_out(game).stock


def test_a_fair_agent_is_handed_the_movers_view():
    spy, game = Spy(), Game(seed=0)
    spy.sees_all = False
    assert np.array_equal(spy.act_in_matches(*as_row(game)), game.legal_actions()[:1])
    assert spy.given == game.view(game.player)
