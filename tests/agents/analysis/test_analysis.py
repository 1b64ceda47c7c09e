"""Analysing a position, self-play records, playouts and estimates."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from hanafuda_agents import Agent, AgentError, analyse, estimate, load, playouts, self_play
from hanafuda_env import Game, HanafudaError, View, card
from tests.support import KOIKOI, STOP, at_random, every_game, play_out, positions, snapshot

CARDS = {
    "hand": ["crane", "warbler", "cuckoo", "bridge", "butterflies", "boar"],
    "field": [2, 6, 30, 31, 14, 18, "deer", "phoenix"],
    "captures": [["curtain", 10, "sake cup", 34], [41, 43, 22, 23]],
}
SEARCH = "master,simulations=32"


def last_decision(scores):
    return View.from_cards(**CARDS, phase="decide", round=5, scores=scores)


class Lowest(Agent):
    def __init__(self):
        self.seen = []

    def choose(self, view):
        self.seen.append(view)
        return view.legal_actions()[0]


@pytest.mark.parametrize("agent", ["random", "easy", "hard,simulations=50", "champion", SEARCH])
def test_every_agent_judges_a_position_that_was_set_up(agent):
    pick = CARDS | {"field": CARDS["field"][:-1], "pending": "moon"}
    for view in (View.from_cards(**CARDS), View.from_cards(**pick), last_decision((0, 0))):
        table = analyse(view, agent)
        assert sorted(table.index) == view.legal_actions()
        assert table.probability.sum() == pytest.approx(1)
        assert (
            table.chance.between(0, 1).all() if agent in (SEARCH, "champion") else table.chance.isna().all()
        )
        pd.testing.assert_frame_equal(analyse(view, agent), table)


def test_a_network_without_search_takes_its_chances_from_its_values():
    ahead, behind = analyse(last_decision((0, 4)), "champion"), analyse(last_decision((0, 9)), "champion")
    assert ahead.chance[STOP] == 1 > ahead.chance.min() and behind.chance[STOP] == 0 < behind.chance.max()


def test_the_best_action_comes_first_with_its_name_and_outcome():
    ahead, behind = analyse(last_decision((0, 4)), SEARCH), analyse(last_decision((0, 9)), SEARCH)
    assert ahead.iloc[0].tolist() == ["stop", 1, 1, "score 5 points and win the match, 5 to 4"]
    assert (list(behind.name), behind.chance[STOP]) == (["koi-koi", "stop"], 0)
    assert analyse(View.from_cards(**CARDS), "easy").outcome[card("crane")] == "takes [pine plain 1]"


def test_the_master_plays_on_from_a_position_without_a_history():
    game, master = View.from_cards(**CARDS, rounds=2).sample(0), load(SEARCH, seed=0)
    while not game.is_over:
        game.step(master.act(game))
    assert game.round == 1


def test_an_agent_that_sees_all_is_given_the_game():
    game = Game(seed=7)
    assert analyse(game, "nightmare,nodes=1000").probability.iloc[0] == 1
    with pytest.raises(HanafudaError, match="needs the game"):
        analyse(game.view(game.player), "nightmare")


def test_analyse_names_what_is_wrong():
    class Broken(Agent):
        def choose(self, view):
            raise KeyError("lost")

    game = Game(seed=7)
    with pytest.raises(HanafudaError, match="is to move"):
        analyse(game.view(1 - game.player), "easy")
    with pytest.raises(HanafudaError, match="Expected a view"):
        analyse(CARDS, "easy")
    with pytest.raises(AgentError, match="Broken raised KeyError"):
        analyse(game, Broken())


@every_game
def test_self_play_records_the_agent_s_own_moves_on_deals_of_their_own(setup):
    records, easy = self_play("easy", **setup, matches=3, seed=1), load("easy")
    assert records == self_play("easy", **setup, matches=3, seed=1)
    assert len({str(record.deals[0]) for record in records}) == 3
    for record in records:
        assert record.is_over
        assert record.info["agents"] == ["easy"] * setup["players"]
        assert tuple(easy.act(game) for game in record.replay() if not game.is_over) == record.actions


def test_self_play_deals_alike_for_any_agent_rules_and_number_of_matches():
    many = self_play("random", rounds=1, matches=515)
    few = self_play(Lowest(), rules={"double_from": 7}, rounds=1, matches=2)
    assert [record.deals for record in few] == [record.deals for record in many[:2]]
    assert len({record.seed for record in many}) == 515


def test_a_stop_that_ends_the_match_has_one_result_in_every_world():
    views = [last_decision(scores) for scores in [(0, 4), (0, 5), (0, 9)]]
    table = playouts(views, STOP, "easy", worlds=3)
    assert table.index.names == ["position", "world"]
    assert table.to_numpy().tolist() == [[5, 1, 1]] * 3 + [[5, 0, 0.5]] * 3 + [[5, -4, 0]] * 3


def test_the_round_s_gain_leaves_out_later_rounds_and_is_the_mover_s():
    mirrored = CARDS | {"captures": CARDS["captures"][::-1], "seat": 1}
    table = playouts(View.from_cards(**mirrored, phase="decide"), STOP, "easy", worlds=20)
    assert set(table.round_gain) == {5}
    assert table.match_margin.nunique() > 5


@pytest.mark.parametrize("as_view", [False, True])
def test_the_worlds_depend_on_the_seed_and_not_on_the_action(as_view):
    game = Game(seed=7)
    start, before = game.view(game.player) if as_view else game, snapshot(game)
    own = playouts(start, agent="easy", worlds=30)
    pd.testing.assert_frame_equal(playouts([start], [load("easy").act(game)], "easy", worlds=30), own)
    assert not playouts(start, agent="easy", worlds=30, seed=1).equals(own)
    assert snapshot(game) == before


def test_a_game_keeps_its_hands_and_a_view_gets_others():
    game = next(one for one in positions(Game(rounds=1, seed=7), policy=at_random) if len(one.field) != 8)
    assert game.phase == "play"
    other = 1 - game.player

    def first_replies(start):
        agent = Lowest()
        playouts(start, agent=agent, worlds=6)
        return [view for view in agent.seen if view.seat == other][:6]

    assert {view.hand for view in first_replies(game)} == {game.hands[other]}
    assert len({view.field for view in first_replies(game)}) > 1
    assert len({view.hand for view in first_replies(game.view(game.player))}) == 6
    history = game.view(other).history
    assert {view.history[: len(history)] for view in first_replies(game)} == {history}


def test_playouts_name_what_is_wrong():
    view, game = last_decision((0, 0)), Game(seed=7)
    for arguments, options, message in [
        (([view, game], KOIKOI), {}, "Position 1: Illegal action 49"),
        ((view, 48.0), {}, "Illegal action 48.0"),
        (([view], [STOP, STOP]), {}, "one for each position"),
        (([view, Game(rules="japan")],), {}, "Position 1: Its game, rules"),
        ((play_out(Game(seed=0)),), {}, "match is over"),
        ((game.view(1 - game.player),), {}, "another seat moves"),
        (("moon",), {}, "Expected a view or a game"),
        ((view,), {"worlds": 0}, "worlds must be"),
        (([view] * 2,), {"worlds": 10**6}, "Positions times worlds"),
    ]:
        with pytest.raises(HanafudaError, match=message):
            playouts(*arguments, agent="easy", **options)
    assert playouts([], STOP, "easy").empty


def test_with_one_row_a_unit_the_interval_is_student_s():
    values = np.random.default_rng(0).normal(size=30)
    found = estimate(pd.DataFrame({"deal": range(30), "x": values}), "x").loc["x"]
    assert (found.low, found.high) == pytest.approx(scipy.stats.ttest_1samp(values, 0).confidence_interval())


def test_copies_of_a_row_within_its_unit_add_no_certainty():
    table = pd.DataFrame({"deal": range(40), "x": np.arange(40.0), "won": np.arange(40) % 4 == 0})
    once, often = (estimate(pd.concat([table] * times), ["x", "won"]) for times in (1, 10))
    pd.testing.assert_frame_equal(once.drop(columns="rows"), often.drop(columns="rows"))
    assert (list(often.rows), list(often.units)) == ([400, 400], [40, 40])


def test_a_share_that_was_never_seen_is_not_certain():
    found = estimate(pd.DataFrame({"deal": range(50), "won": False}), "won").loc["won"]
    assert found.low == found["mean"] == 0 < found.high < 0.1


def test_groups_leave_out_missing_values_and_may_come_from_the_index():
    table = pd.DataFrame({"world": [0, 1, 2, 3], "side": list("aabb"), "x": [1, 3, 5, None]})
    found = estimate(table.set_index(["world", "side"]), "x", by="side", unit="world")
    assert found[["mean", "rows"]].to_dict("index") == {
        "a": {"mean": 2, "rows": 2},
        "b": {"mean": 5, "rows": 1},
    }
    assert found.low.isna().tolist() == [False, True]
    assert estimate(table[:0], "x", by="side", unit="world").empty


def test_estimate_names_what_is_wrong():
    table = pd.DataFrame({"deal": [0, 1], "agent": ["a", "b"], "lead": [1, 2]})
    for arguments, message in [
        ((table, "leed"), "Did you mean 'lead'"),
        ((table, "lead", "seat"), "Unknown column 'seat'"),
        ((table, "agent"), "agent holds"),
        (([1, 2], "lead"), "Expected a pandas table"),
    ]:
        with pytest.raises(HanafudaError, match=message):
            estimate(*arguments)
