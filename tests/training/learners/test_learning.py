import json

import numpy as np
import pytest
import torch

import hanafuda_agents
from hanafuda_env import Game
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.ppo import PPOLearner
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


def test_tensorboard_has_losses_entropy_speed_the_koikoi_rate_and_win_rates(run):
    found = curves(run.folder)
    for tag in ("losses/policy_loss", "losses/value_loss", "losses/entropy", "charts/SPS"):
        assert [step for step, _ in found[tag]] == list(range(UPDATE, run.steps + 1, UPDATE))
    for tag in ("win_rate/random", "win_rate/easy"):
        assert [step for step, _ in found[tag]] == [4 * UPDATE, 8 * UPDATE]
    assert all(0 <= rate <= 1 for _, rate in found["charts/koikoi_rate"])
    assert all(np.isfinite(points).all() for points in found.values())


def after_one_update(tamper_with):
    """The weights after an update in which other actions are ascribed to some of the decisions."""
    learner = PPOLearner(load_config(TINY))
    collect = learner.collect

    def tampered(rng):
        rollout = collect(rng)
        assert 0 < rollout.by_learner.float().mean() < 1
        chosen = tamper_with(rollout.by_learner)
        rollout.action[chosen] = rollout.action_mask.int().argmax(dim=-1)[chosen]
        return rollout

    learner.collect = tampered
    learner.update()
    return [tensor.tolist() for tensor in learner.network.parameters()]


def test_the_decisions_of_past_selves_are_not_learnt_from():
    untouched = after_one_update(torch.zeros_like)
    assert after_one_update(lambda by_learner: ~by_learner) == untouched
    assert after_one_update(lambda by_learner: by_learner) != untouched


def test_a_past_self_plays_exactly_the_decisions_that_are_not_the_learners():
    learner = PPOLearner(load_config(TINY))
    with torch.no_grad():  # now it plays uniformly, and the self in its pool does not
        for tensor in learner.network.parameters():
            tensor.zero_()
    rollout = learner.collect(np.random.default_rng(0))
    choices = rollout.action_mask.sum(dim=-1)
    uniform = torch.isclose(rollout.policy.amax(dim=-1), 1 / choices, rtol=1e-6, atol=0)
    assert uniform[rollout.by_learner].all()
    assert uniform[~rollout.by_learner & (choices > 2)].float().mean() < 0.5
