import dataclasses
import random
import threading
import time

import numba
import numpy as np
import pytest

from hanafuda_agents import Agent, AgentError, arena
from hanafuda_agents.tournament.cross_table import draw_cross_table
from hanafuda_agents.tournament.rows import Entrant
from hanafuda_agents.tournament.statistics import interval
from hanafuda_env import Game, HanafudaError, read_records
from hanafuda_env.support.errors import HanafudaNotice
from tests.agents.support import BOTS, Lowest, small_network
from tests.support import every_setup_and_toy


def untimed(results):
    agents = [dataclasses.replace(agent, ms_per_move=None) for agent in results.agents]
    return dataclasses.replace(results, agents=agents)


def test_the_result_and_the_record_do_not_depend_on_the_workers(tmp_path):
    class Global(Agent):
        moves = 0

        def choose(self, view):
            self.moves += 1
            legal = view.legal_actions()
            return legal[(random.randrange(8) + np.random.randint(8) + self.moves) % len(legal)]

    agents = [*BOTS, small_network(), Global()]
    one, two = (arena(agents, rounds=1, matches=34, workers=n, record=tmp_path / str(n)) for n in (1, 2))
    assert untimed(one) == untimed(two)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_the_arena_leaves_the_global_generators_as_they_were():
    before = random.getstate(), np.random.get_state()[1].tolist()
    arena(["random", Lowest], rounds=1, matches=2, workers=1)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_another_seed_gives_another_result():
    first, second = (arena(["easy", "random"], matches=20, seed=seed, workers=1).pairs for seed in (0, 1))
    assert first != second


@every_setup_and_toy
def test_each_deal_is_played_from_every_side_and_the_result_is_that_of_the_record(setup, tmp_path):
    path, seats, sides = tmp_path / "arena.jsonl", range(setup["players"]), Game(**setup).sides
    settings = {"rounds": 1, "matches": 18 * sides - 1, "one_way": True, "workers": 1}
    results = arena([Lowest, "random"], **setup, **settings, record=path)
    (pair,), records = results.pairs, list(read_records(path))
    assert pair.matches == len(records) == 18 * sides
    assert results.to_dict()["equal_share"] == 1 / sides and f"would win {1 / sides:.1%}" in repr(results)
    shares, margins = [], []
    for number, record in enumerate(records):
        own, scores = number % sides, record.scores[:sides]
        assert record.info["agents"] == ["Lowest" if seat % sides == own else "random" for seat in seats]
        assert record.deals[0] == records[number - own].deals[0]
        shares.append((scores[own] == max(scores)) / scores.count(max(scores)))
        margins.append(scores[own] - np.delete(scores, own).mean())
    assert len({str(one.deals[0]) for one in records}) == 18
    for number, record in enumerate(records[:sides]):
        for game, action in zip(record.replay(), record.actions, strict=False):
            assert game.player % sides != number or action == game.legal_actions()[0]
    assert (pair.win_rate, pair.margin) == pytest.approx((np.mean(shares), np.mean(margins)))
    assert (pair.win_rate_low, pair.win_rate_high) == interval(np.reshape(shares, (18, sides)).mean(axis=1))


class OneSeat(Lowest):
    def choose(self, view):
        assert vars(self).setdefault("seat", view.seat) == view.seat
        return super().choose(view)


def test_no_copy_of_a_users_agent_is_shown_two_hands_of_a_deal():
    arena([OneSeat, OneSeat], "blumenkoenig", players=5, rounds=1, matches=2, mixed=True, workers=1)
    results = arena([OneSeat, OneSeat], "blumenkoenig", players=4, rounds=1, matches=8, workers=1)
    assert results.pairs[0].win_rate == pytest.approx(1 / 4)


def test_an_agent_against_itself_is_level_and_gets_a_second_name():
    results = arena([Lowest, Lowest], rounds=1, matches=20, workers=1)
    (pair,) = results.pairs
    assert (pair.a, pair.b, pair.win_rate, pair.margin) == ("Lowest", "Lowest #2", 0.5, 0)
    assert [agent.rating for agent in results.agents] == [1500, 1500]


def test_the_report_has_every_pair_each_agents_options_and_a_mark_on_those_that_see_all():
    results = arena(BOTS[1:], rounds=1, matches=2, workers=1)
    easy, hard, nightmare = BOTS[1:]
    assert [(pair.a, pair.b) for pair in results.pairs] == [
        (easy, hard),
        (easy, nightmare),
        (hard, nightmare),
    ]
    assert results.agents[1].options["simulations"] == 30
    assert [agent.sees_all for agent in results.agents] == [False, False, True]
    assert f"{nightmare} (sees all)" in repr(results)


def test_an_agent_that_cannot_be_copied_plays_with_a_notice():
    agent = Lowest()
    agent.lock = threading.Lock()
    with pytest.warns(HanafudaNotice, match="Lowest cannot be copied"):
        results = arena([agent, "random"], rounds=1, matches=34, workers=2)
    assert results.pairs == arena([Lowest, "random"], rounds=1, matches=34, workers=1).pairs


class Raises(Agent):
    def choose(self, view):
        return view.legal_actions()[0] if len(view.hand) > 3 else 1 // 0


class Cheats(Agent):
    def choose(self, view):
        return view.legal_actions()[0] if len(view.hand) > 3 else view.unseen[0]


def fault_of(agent, workers=1):
    with pytest.raises(AgentError) as caught:
        arena(["easy", agent], rounds=1, matches=64, workers=workers)
    return caught.value


def test_an_agent_that_raises_is_named_with_the_record_that_reproduces_it():
    one, two = fault_of(Raises), fault_of(Raises, workers=2)
    assert (str(one), one.record) == (str(two), two.record)
    assert "Raises raised ZeroDivisionError" in str(one) and "test_arena.py, line" in str(one)
    game = one.record.final()
    assert one.record.info["agents"][game.player] == "Raises"
    with pytest.raises(ZeroDivisionError):
        Raises().act(game)


def test_an_agent_that_plays_illegally_is_named_with_the_record_that_reproduces_it():
    one, two = fault_of(Cheats), fault_of(Cheats, workers=2)
    assert (str(one), one.record) == (str(two), two.record)
    game = one.record.final()
    assert Cheats().act(game) not in game.legal_actions()
    assert f"Cheats broke the rules. Illegal action {Cheats().act(game)}:" in str(one)


@pytest.mark.parametrize("answer", [None, "moon", 1.0, True, 2**70, [1]])
def test_an_answer_that_is_no_action_is_a_named_fault(answer):
    class Odd(Agent):
        def choose(self, view):
            return answer

    assert "Odd broke the rules" in str(fault_of(Odd))


def test_a_fault_in_reseed_is_named():
    class Seedless(Lowest):
        def reseed(self, seed):
            raise KeyError(seed)

    assert "Seedless raised KeyError" in str(fault_of(Seedless))


def test_a_network_that_gives_no_numbers_is_named_with_a_record():
    network = small_network()
    for weights in network.parameters():
        weights.data.fill_(float("nan"))
    fault = fault_of(network)
    assert "not finite" in str(fault) and fault.record.info["agents"][fault.record.final().player] != "easy"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": "easy"}, "a list of two or more"),
        ({"agents": ["easy"]}, "number of agents"),
        ({"matches": 0}, "matches must be"),
        ({"workers": 0}, "workers must be"),
        ({"seed": -1}, "seed must be"),
        ({"resume": True}, "name the record"),
        ({"luck_adjusted": "yes"}, "luck_adjusted"),
        *[({"decide": margin}, "such as 0.01") for margin in (0, -0.01, 1, True, "0.01", float("nan"))],
        ({"mixed": True, "one_way": True}, "cannot be one way"),
        ({"agents": ["random"] * 40, "game": "blumenkoenig", "players": 6, "mixed": True}, "3,838,380 mixed"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(HanafudaError, match=message):
        arena(**{"agents": ["easy", "random"]} | options)


def test_a_plot_names_a_checkpoint_by_its_run_unless_two_would_look_alike():
    names = [
        "runs/quick/latest.safetensors",
        "a/x.safetensors",
        "b/x.safetensors",
        "y.safetensors,greedy=true",
    ]
    agents = [Entrant(name, {}, False, -number, None) for number, name in enumerate(names)]
    (axes,) = draw_cross_table(agents, [], 0.5, "").axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["quick", "a/x.safetensors", "b/x.safetensors", "y,greedy=true"]


def test_compiling_is_no_part_of_the_time_a_move(monkeypatch):
    clock = [0.0]
    for owner, name in (time, "perf_counter"), (numba.core.event, "timer"):
        monkeypatch.setattr(owner, name, lambda: clock[0])

    def pause():
        """Only Numba calls it."""

    @numba.extending.overload(pause)
    def slow_to_compile():
        clock[0] += 60
        return lambda: None

    kernel = numba.njit(lambda: pause())

    class Compiling(Lowest):
        def choose(self, view):
            kernel()
            clock[0] += 0.001
            return super().choose(view)

    results = arena([Compiling(), "random"], rounds=1, matches=2, workers=1)
    assert clock[0] > 60 and results.agents[0].ms_per_move == pytest.approx(1)
