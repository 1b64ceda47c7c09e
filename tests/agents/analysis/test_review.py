import numpy as np
import pytest

from hanafuda_agents import AgentError
from hanafuda_agents.analysis.advice import Adviser
from hanafuda_agents.analysis.review import review
from hanafuda_env import Game, HanafudaError
from tests.agents.support import ByNumber, Judge
from tests.support import (
    KOIKOI,
    every_game,
    never_stopping,
    play,
    play_out,
    positions,
    set_deal,
    swap_hidden,
)

DEAL = set_deal([2, 3, "moon", 4, 8, 12, 16, 20], [5, 9], field=[30, 31, "sake cup", 44], stock=[35, 40])


def reviewed(*actions, seats=None):
    return review(play(Game(deals=[DEAL], seed=0), *actions).record(), Adviser(ByNumber), seats)


def test_a_move_costs_what_the_best_one_is_better_by():
    play_, _, call, reply = reviewed("moon", 31, KOIKOI, 5).verdicts
    assert (play_.advice.best, play_.chance, play_.cost) == (2, pytest.approx(0.62), pytest.approx(0.26))
    assert (call.advice.best, call.cost) == (48, pytest.approx(0.01))
    assert [(one.view.seat, one.turn) for one in (play_, call, reply)] == [(0, 0), (0, 0), (1, 1)]


def test_the_other_plain_of_a_month_costs_nothing_and_a_pick_between_the_two_is_forced():
    assert reviewed(3).verdicts[0].cost == 0
    pick = reviewed("moon", 31).verdicts[1]
    assert (pick.advice.is_forced, pick.cost, pick.chance) == (True, 0, pytest.approx(0.6))


def test_a_seats_summary_adds_up_its_unforced_moves_and_ranks_them():
    (summary,) = reviewed("moon", 31, KOIKOI, 5, 2, seats=[0]).summaries
    expected = {
        "seat": 0,
        "choices": 3,
        "best_moves": 1,
        "total_cost": pytest.approx(0.27),
        "costliest": [0, 2],
    }
    assert summary.to_dict() == expected


@every_game
def test_every_move_is_judged_alike_whichever_seats_are_asked_for(setup):
    record, adviser = (
        play_out(Game(**setup, rounds=2, seed=1), policy=never_stopping).record(),
        Adviser(Judge),
    )
    verdicts = review(record, adviser).verdicts
    assert tuple(one.action for one in verdicts) == record.actions
    assert [one.turn for one in verdicts] == [one.view.turn for one in verdicts]
    assert review(record, adviser, [1]).verdicts == tuple(one for one in verdicts if one.view.seat == 1)
    assert review(record, Adviser(Judge)).verdicts == verdicts


@pytest.mark.parametrize("seat", [0, 1])
def test_dealing_the_hidden_cards_anew_changes_nothing_in_a_seats_review(seat):
    adviser = Adviser(Judge)
    for number, game in enumerate(positions(Game(rounds=2, seed=3), policy=never_stopping)):
        if number % 7 == 6 and not game.is_over:
            other = swap_hidden(game, seat, number)
            assert other.stock != game.stock
            first, second = (review(one.record(), adviser, [seat]).to_dict() for one in (game, other))
            assert first == second and first["decisions"]


def test_an_agent_without_chances_cannot_judge():
    with pytest.raises(HanafudaError, match="easy does not estimate its chances"):
        Adviser("easy")


@pytest.mark.parametrize("answer", [None, "many", [0.5], np.full(50, np.nan), np.full(50, 60.0)])
def test_a_judges_bad_answer_is_an_error_that_names_it(answer):
    class Bad(ByNumber):
        def chances(self, view):
            return answer

    with pytest.raises(AgentError, match="judge"):
        Adviser(Bad).advise(Game(deals=[DEAL]).view(0))
