import json

import numpy as np
import pytest
import torch

import hanafuda_agents
from hanafuda_env import Game, HanafudaError
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.ppo import PPOLearner
from hanafuda_training.run.result import Results
from tests.training.support import TINY, UPDATE, curves, train, weights


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("run"))


def test_the_same_config_and_seed_give_the_same_weights_and_another_seed_does_not(run, tmp_path):
    torch.manual_seed(1)
    assert train(tmp_path / "same").checkpoint.read_bytes() == run.checkpoint.read_bytes()
    assert weights(train(tmp_path / "other", {"seed": 1}).folder) != weights(run.folder)


def test_evaluating_does_not_change_what_is_learnt(run, tmp_path):
    assert weights(train(tmp_path, {"evaluation.every": 0}).folder) == weights(run.folder)


def test_a_run_leaves_a_trained_checkpoint_and_its_results(run):
    game, untrained = Game(seed=0), PPOLearner(load_config(TINY)).network
    policies = [hanafuda_agents.load(one).policy(game) for one in (run.checkpoint, untrained)]
    assert not np.array_equal(*policies)
    results = json.loads((run.folder / "results.json").read_text())
    assert results["steps"] == run.steps == TINY["steps"]
    assert [(pair["b"], pair["win_rate"]) for pair in results["pairs"]] == [("easy", run.pairs[0].win_rate)]


def test_a_run_on_a_small_game_charts_its_exact_exploitability(run, tmp_path):
    charted = train(tmp_path, {"rules": "tiny", "rounds": 1, "evaluation.exploitability": True})
    (first, early), (last, late) = curves(tmp_path)["charts/exploitability"]
    exact = hanafuda_agents.exploitability(charted.checkpoint, rules="tiny")
    assert (first, last) == (4 * UPDATE, 8 * UPDATE) and early != late == pytest.approx(exact)
    assert (
        charted.exploitability
        == Results.read(tmp_path / "results.json").exploitability
        == pytest.approx(exact)
    )
    assert run.exploitability is None and "charts/exploitability" not in curves(run.folder)


def test_a_chart_of_exploitability_is_refused_for_a_big_game():
    with pytest.raises(HanafudaError, match=r"evaluation\.exploitability: .* too big"):
        load_config("tiny", {"rules": "classic"})


def test_tensorboard_has_losses_entropy_speed_the_koikoi_rate_and_win_rates(run):
    found = curves(run.folder)
    for tag in ("losses/policy_loss", "losses/value_loss", "losses/entropy", "charts/SPS"):
        assert [step for step, _ in found[tag]] == list(range(UPDATE, run.steps + 1, UPDATE))
    for tag in ("win_rate/random", "win_rate/easy"):
        assert [step for step, _ in found[tag]] == [4 * UPDATE, 8 * UPDATE]
    assert all(0 <= rate <= 1 for _, rate in found["charts/koikoi_rate"])
    assert all(np.isfinite(points).all() for points in found.values())
