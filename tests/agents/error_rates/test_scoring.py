import numpy as np
import pytest

import hanafuda_agents
from hanafuda_agents import AgentError, error_rate
from hanafuda_agents.error_rates import asking
from hanafuda_agents.error_rates.positions import read_positions
from hanafuda_agents.error_rates.results import Loss
from hanafuda_env import HanafudaError, View
from tests.agents.support import Lowest, Sampler, small_network


@pytest.fixture(scope="module")
def rates():
    return {name: error_rate(name, workers=1) for name in ("champion", "easy", "random")}


def test_stronger_agents_lose_less(rates):
    champion, easy, random = rates.values()
    assert 0 < champion.low < champion.per_match < champion.high < easy.low < easy.high < random.low


def test_the_parts_add_up_to_the_whole(rates):
    easy = rates["easy"]
    for parts in easy.by_phase, easy.by_stage:
        assert sum(part.per_match for part in parts.values()) == pytest.approx(easy.per_match)


def test_a_difference_is_paired_on_the_positions_that_both_met(rates):
    easy, fewer = rates["easy"], error_rate("easy", positions=250)
    assert easy.minus(fewer) == fewer.minus(easy) == Loss(0, 0, 0)
    assert easy.minus(rates["champion"]).per_match == pytest.approx(
        easy.per_match - rates["champion"].per_match
    )
    with pytest.raises(HanafudaError, match="another agent's error rate"):
        easy.minus("champion")


def test_the_interval_of_a_sample_covers_the_rate_of_all_as_often_as_it_claims(rates):
    samples, rng = rates["easy"].samples, np.random.default_rng(0)
    intervals = [Loss.mean_of(rng.choice(samples, 4000)) for _ in range(1000)]
    assert 0.92 < np.mean([one.low < samples.mean() < one.high for one in intervals]) < 0.975


def test_a_flaw_shows_in_its_own_phase_alone(rates):
    class Caller(hanafuda_agents.Agent):
        easy = hanafuda_agents.load("easy")

        def choose(self, view):
            return 49 if view.phase == "decide" else self.easy.choose(view)

    flawed, sound = error_rate(Caller, positions=1000).by_phase, error_rate("easy", positions=1000).by_phase
    assert flawed.pop("decide").low > sound.pop("decide").high and flawed == sound


def test_an_agent_gets_only_views_that_have_their_history():
    seen = []

    class Watcher(Lowest):
        def choose(self, view):
            seen.append(view)
            return super().choose(view)

    error_rate(Watcher, positions=100)
    assert len(seen) == 100 and all(isinstance(view, View) and view.seat == view.player for view in seen)
    for view in seen:
        assert sum(event.kind == "play" for event in view.history) == 16 - sum(view.hand_sizes)


def test_a_mistake_opens_as_the_game_in_which_the_agent_makes_it(rates):
    worst, easy = rates["easy"].worst, hanafuda_agents.load("easy")
    assert len(worst) == 10
    for mistake in worst:
        game = mistake.game()
        assert easy.act(game) == mistake.action != mistake.best and mistake.best in game.legal_actions()
        assert mistake.cost > 2 * mistake.cost_error


@pytest.mark.parametrize("greedy", [False, True])
def test_a_network_loses_the_mean_over_what_it_would_play(greedy):
    agent, shipped = hanafuda_agents.load(small_network(), greedy=greedy), read_positions()
    policies = np.array([agent.policy(shipped.matches.part(np.array([row])).game(0)) for row in range(100)])
    played = np.eye(policies.shape[1])[policies.argmax(axis=1)] if greedy else policies
    expected = (played * shipped.losses[:100]).sum(axis=1) @ shipped.weights[:100] / 100
    assert error_rate(agent, positions=100).per_match == pytest.approx(expected, rel=1e-3)


def test_the_seed_decides_the_result_and_the_workers_do_not(monkeypatch):
    monkeypatch.setattr(asking, "WORTH_WORKERS_SECONDS", 0)
    alone, shared, other = (
        error_rate(Sampler, positions=300, seed=seed, workers=workers)
        for seed, workers in [(1, 1), (1, 2), (2, 1)]
    )
    assert alone == shared != other


def test_an_agent_that_sees_all_is_refused():
    with pytest.raises(HanafudaError, match="nightmare sees every card, so it has no error rate"):
        error_rate("nightmare")


@pytest.mark.parametrize(("game", "rules"), [("koikoi", "japan"), ("sakura", "classic")])
@pytest.mark.parametrize("options", ["", ",search=true"])
def test_a_checkpoint_for_another_table_is_refused(tmp_path, game, rules, options):
    hanafuda_agents.save(small_network(kind="mlp", game=game), tmp_path / "a.safetensors", game, rules)
    with pytest.raises(HanafudaError, match=f"trained for {game} under {rules} rules"):
        error_rate(f"{tmp_path}/a.safetensors{options}")


@pytest.mark.parametrize(
    "bad", [{"positions": 99}, {"positions": 10**6}, {"positions": "all"}, {"worst": -1}, {"workers": 0}]
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(HanafudaError, match=next(iter(bad))):
        error_rate("easy", **bad)


def test_an_illegal_move_is_reported_with_its_match():
    class Stopper(hanafuda_agents.Agent):
        def choose(self, view):
            return 48

    with pytest.raises(AgentError, match="Stopper broke the rules") as caught:
        error_rate(Stopper)
    assert 48 not in caught.value.record.final().legal_actions()
