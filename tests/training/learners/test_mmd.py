import numpy as np
import pytest
import torch

from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.mmd import MMDLearner, kl_divergence
from tests.training.support import MMD, UPDATE, curves, train


def test_the_divergence_is_kullback_leiblers_and_ignores_illegal_actions():
    log_policy = torch.tensor([[0.0, np.log(3), -1e9]]).log_softmax(dim=1)
    expected = 0.25 * np.log(0.25 / 0.5) + 0.75 * np.log(0.75 / 0.5)
    assert kl_divergence(log_policy, torch.tensor([[0.5, 0.5, 0]])).item() == pytest.approx(
        expected, abs=1e-6
    )


def test_the_magnet_holds_the_policy_near_uniform_and_proximity_near_its_last(tmp_path):
    def mean(name, tag, **keys):
        overrides = {"mmd": {"learning_rate": 0.02, "magnet": 0, "proximity": 0, "epochs": 4} | keys}
        return np.mean(
            [value for _, value in curves(train(tmp_path / name, overrides, config=MMD).folder)[tag]]
        )

    assert mean("a", "losses/entropy", magnet=10, final_magnet=10) > mean("b", "losses/entropy") + 0.05
    assert mean("c", "losses/approx_kl", proximity=30) < mean("d", "losses/approx_kl") / 2


def test_a_moving_magnet_takes_the_policys_place_only_when_due():
    learner, same = MMDLearner(load_config(MMD, {"mmd.magnet_every": 2 * UPDATE})), []
    for _ in range(3):
        learner.update()
        same.append(torch.equal(learner.magnet.head.weight, learner.network.head.weight))
    assert same == [False, True, False]
