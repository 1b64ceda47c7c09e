"""One file, so that one process compiles the solver. benchmarks/solver.py holds `small`."""

import itertools
from pathlib import Path

import numpy as np
import pyspiel
import pytest
import tomli_w
from open_spiel.python.algorithms.expected_game_score import policy_value
from open_spiel.python.algorithms.exploitability import nash_conv

import hanafuda_agents
from hanafuda_agents import Agent, AgentError, exploitability, load
from hanafuda_agents.networks.tensor_files import read_arrays, write_arrays
from hanafuda_agents.openspiel import AgentPolicy
from hanafuda_agents.search import hands
from hanafuda_agents.solver import cfr, tree
from hanafuda_agents.solver.exact import exact_win_rate
from hanafuda_agents.solver.size import estimate_size
from hanafuda_agents.solver.solve import solve
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.cards import to_bits
from hanafuda_env.core.setup import make_setup
from hanafuda_env.engine.jit import kernel

STOP, KOIKOI = 48, 49
TINY = make_setup("koikoi", "tiny")
# Smaller still, with picks, fields that are dealt again, and a first turn that has no choice.
PICKS = {"preset": "tiny", "hand_size": 1, "field_size": 4, "min_points": 3}
STORED = Path(__file__).parents[2] / "data" / "equilibrium-v1.safetensors"


class Asked(Agent):
    """Another agent's policy, one view at a time."""

    def __init__(self, agent):
        self.agent, self.views = load(agent), []

    def policy(self, view):
        self.views.append(view)
        return self.agent.policy(view)


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    path = tmp_path_factory.mktemp("solved") / "tiny.any"
    return path, solve(TINY, path)[-1]


@kernel
def list_hands(pool, size, out):
    hand = hands.first_hand(pool, size)
    for row in range(hands.count_hands(pool, size)):
        out[row, 0], out[row, 1] = hand, hands.hand_number(pool, hand)
        hand = hands.next_hand(pool, hand)


@pytest.mark.parametrize("size", range(5))
def test_hands_are_numbered_in_order(size):
    pool = 0, 1, 2, 9, 11, 30, 46, 47
    wanted = sorted(map(to_bits, itertools.combinations(pool, size)))
    found = np.zeros((len(wanted), 2), np.int64)
    list_hands(to_bits(pool), size, found)
    assert found.tolist() == [[hand, number] for number, hand in enumerate(wanted)]


@pytest.mark.parametrize("rules", ["tiny", PICKS], ids=["tiny", "picks"])
def test_an_agent_is_asked_once_about_each_view_that_play_can_show_it(rules):
    agent, rng, met = Asked("random"), np.random.default_rng(0), set()
    assert exploitability(agent, rules=rules) == pytest.approx(exploitability("random", rules=rules))
    for seed in range(150):
        game = Game(rules=rules, seed=seed)
        while legal := game.legal_actions():
            if len(legal) > 1:
                met.add(game.view(game.player))
            game.step(rng.choice(legal))
    assert len(met) > 50 and met <= set(agent.views)
    setup = make_setup("koikoi", rules)
    assert len(set(agent.views)) == len(agent.views) == 2 * tree.build_tree(setup).information_sets
    assert len(agent.views) / 2 == pytest.approx(estimate_size(setup).information_sets, rel=0.1)


def test_exploitability_and_value_are_openspiels(tmp_path):
    (tmp_path / "picks.toml").write_text(tomli_w.dumps(PICKS))
    game = pyspiel.load_game("hanafuda_koikoi", {"rules": str(tmp_path / "picks.toml"), "chance": "cards"})
    theirs = nash_conv(game, AgentPolicy(game, "random")) / 2
    assert 0.01 < exploitability("random", rules=PICKS) == pytest.approx(theirs, abs=1e-7)
    value = solve(make_setup("koikoi", PICKS), tmp_path / "best")[-1].value
    theirs = policy_value(game.new_initial_state().child(1), [AgentPolicy(game, tmp_path / "best")] * 2)[1]
    assert abs(value) > 0.01 and value == pytest.approx(theirs, abs=1e-6)


def test_tiny_has_the_figures_that_openspiel_finds(solved):
    """They take it minutes: benchmarks/solver.py openspiel."""
    assert exploitability("random", rules="tiny") == pytest.approx(0.174603175, abs=1e-7)
    assert solved[1].value == pytest.approx(-0.2621032, abs=1.5e-6)


def test_a_tree_is_the_same_when_it_is_built_in_small_parts(monkeypatch):
    whole = exploitability("easy", rules="tiny")
    monkeypatch.setattr(tree, "_ENTRIES_A_CALL", 100)
    assert exploitability("easy", rules="tiny") == pytest.approx(whole, abs=1e-12)


def test_a_batch_of_questions_gets_the_answers_that_an_agent_plays_by(tmp_path):
    class Plays(Asked):
        def policy(self, view):
            return np.eye(50)[self.agent.choose(view)]

    solve(make_setup("koikoi", PICKS), tmp_path / "best")
    network = hanafuda_agents.network("koikoi", kind="mlp", width=4, layers=1)
    for singly in (
        Asked("easy"),
        Asked(tmp_path / "best"),
        Asked(network),
        Plays(load(network, greedy=True)),
    ):
        together = exploitability(singly.agent, rules=PICKS)
        assert exploitability(singly, rules=PICKS) == pytest.approx(together, abs=1e-7)


def test_an_agent_may_play_its_two_seats_differently(solved):
    perfect, careless = load(solved[0]), load("random")

    class Lopsided(Agent):
        def policy(self, view):
            return (careless if view.seat else perfect).policy(view)

    half = exploitability("random", rules="tiny") / 2
    assert exploitability(Lopsided(), rules="tiny") == pytest.approx(half, abs=1e-6)


def test_more_samples_bring_a_random_choice_nearer_to_its_true_policy():
    class Tosses(Agent):
        def choose(self, view):
            return self.rng.choice(view.legal_actions())

    true = exploitability("random", rules=PICKS)
    once, again, often = (exploitability(Tosses(), rules=PICKS, samples=n) for n in (1, 1, 3))
    assert once == again and abs(often - true) < abs(once - true)


def test_the_solution_cannot_be_exploited_and_the_arena_agrees_with_its_exact_win_rate(solved):
    path, standing = solved
    assert exploitability(path, rules="tiny") == pytest.approx(standing.exploitability, abs=1e-9)
    assert standing.exploitability < 1e-6
    exact = exact_win_rate(path, "random", TINY)
    pair = hanafuda_agents.arena([path, "random"], rules="tiny", matches=4000, seed=1, workers=1).pairs[0]
    assert 0.5 < pair.win_rate_low < exact < pair.win_rate_high
    assert exact < (1 + exploitability("random", rules="tiny")) / 2


def test_the_solution_of_tiny_both_stops_and_calls(solved):
    records = hanafuda_agents.self_play(solved[0], rules="tiny", matches=200)
    assert min(sum(action in record.actions for record in records) for action in (STOP, KOIKOI)) > 50


def test_ctrl_c_keeps_the_strategy_so_far_and_an_earlier_file(tmp_path, monkeypatch):
    iterate = cfr.Solver.iterate

    def interrupted(self, iterations):
        iterate(self, iterations)
        raise KeyboardInterrupt

    monkeypatch.setattr(cfr.Solver, "iterate", interrupted)
    for name in ("part", "part-unfinished"):
        with pytest.raises(KeyboardInterrupt, match=f"The strategy so far is in .*{name},"):
            solve(TINY, tmp_path / "part")
    assert 1e-4 < exploitability(tmp_path / "part", rules="tiny") < exploitability("random", rules="tiny") / 3


def test_a_stored_equilibrium_of_the_first_format_still_cannot_be_exploited():
    assert exploitability(STORED, rules=load(STORED).trained_for.rules) < 1e-6


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "Koi-Koi under classic rules is too big .* about 3.1e23 deals"),
        ({"game": "gostop"}, "Go-Stop under classic rules is too big"),
        ({"rules": "tiny", "rounds": 2}, "over 2 rounds, with 420 deals in each"),
        (
            {"rules": {"preset": "small", "months": [1, 3, 8, 9]}},
            "about [0-9,e.]+ histories and [0-9,]+ inform",
        ),
        ({"rules": "tiny", "samples": 0}, "samples must be"),
    ],
)
def test_what_is_out_of_reach_is_refused_with_its_size(table, message):
    with pytest.raises(HanafudaError, match=message):
        exploitability("random", **table)


def test_an_agent_that_sees_all_is_refused():
    with pytest.raises(HanafudaError, match="nightmare sees every card"):
        exploitability("nightmare", rules="small")


@pytest.mark.parametrize("answer", [np.ones(50) / 50, np.zeros(50), np.full(50, np.nan), [1.0], None, "x"])
def test_a_policy_that_is_no_distribution_over_the_legal_actions_is_blamed(answer):
    class Broken(Agent):
        def policy(self, view):
            return answer

    with pytest.raises(AgentError, match="Broken"):
        exploitability(Broken(), rules="tiny")


def test_an_equilibrium_plays_only_its_own_game(solved):
    agent = load(solved[0])
    for game, message in [
        (Game(seed=0), "under tiny rules, and cannot play Koi-Koi under classic rules"),
        (Game("sakura", seed=0), "cannot play Sakura"),
        (Game(rules="tiny", rounds=3, seed=0), "one round, not of 3"),
        (View.from_cards(rules="tiny", hand=[8, 32]), "needs the round's history"),
    ]:
        with pytest.raises(HanafudaError, match=message):
            agent.policy(game)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights", lambda weights: -weights, "damaged"),
        ("weights", lambda weights: weights * np.nan, "damaged"),
        ("weights", lambda weights: weights[:100], "no strategy for this position"),
        ("keys", lambda keys: keys[1:], "damaged"),
        ("keys", lambda keys: keys + 1000, "no strategy for this position"),
        ("starts", lambda starts: starts.astype(float), "damaged"),
    ],
)
def test_a_damaged_equilibrium_is_refused(solved, tmp_path, name, change, message):
    header, arrays = read_arrays(solved[0], "equilibrium", 1)
    write_arrays(tmp_path / "bad", "equilibrium", 1, header, arrays | {name: change(arrays[name])})
    with pytest.raises(HanafudaError, match=message):
        exploitability(tmp_path / "bad", rules="tiny")


def test_an_equilibrium_of_a_later_format_is_refused(solved, tmp_path):
    write_arrays(tmp_path / "later", "equilibrium", 2, *read_arrays(solved[0], "equilibrium", 1))
    with pytest.raises(HanafudaError, match="format version 2"):
        load(tmp_path / "later")


def test_the_arena_does_not_copy_an_equilibrium_for_each_chunk(monkeypatch):
    agent, strategies = load(STORED), []
    monkeypatch.setattr(type(agent), "reseed", lambda copy, seed: strategies.append(copy.strategy))
    hanafuda_agents.arena([agent, "random"], rules=agent.trained_for.rules, matches=64, workers=1)
    assert [one is agent.strategy for one in strategies] == [True, True]
