import numpy as np
import pytest
import torch

import hanafuda_agents
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.dmc import DMCLearner, monte_carlo_returns
from tests.training.support import DMC, train


@pytest.mark.parametrize("round_discount", [0, 1])
def test_a_monte_carlo_target_is_what_the_seat_was_paid_until_the_episodes_end(round_discount):
    learner = DMCLearner(load_config(DMC, {"dmc.round_discount": round_discount, "dmc.rollout": 60}))
    rollout = learner.collector.collect(np.random.default_rng(0))
    targets, usable = monte_carlo_returns(rollout, learner.config.dmc)
    ends = rollout.done if round_discount else rollout.round_done
    assert 0 < usable.float().mean() < 1
    for t, env in np.ndindex(*usable.shape):
        later = ends[t:, env].nonzero().flatten().tolist()
        assert usable[t, env] == bool(later)
        if later:
            paid = rollout.rewards[t : t + later[0] + 1, env, rollout.player[t, env]].sum()
            assert targets[t, env] == pytest.approx(paid.item())


def test_deep_monte_carlo_explores_by_epsilon_and_its_checkpoint_is_greedy(tmp_path):
    rollout = DMCLearner(load_config(DMC, {"dmc.epsilon": 0.2})).collector.collect(np.random.default_rng(0))
    assert torch.allclose(rollout.policy.amax(dim=-1), 0.8 + 0.2 / rollout.action_mask.sum(dim=-1))
    checkpoint = train(tmp_path, config=DMC).checkpoint
    assert hanafuda_agents.load(checkpoint).greedy
    assert not hanafuda_agents.load(checkpoint, greedy=False).greedy
