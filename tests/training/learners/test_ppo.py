import numpy as np
import torch

import hanafuda_agents
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.ppo import PPOLearner
from tests.training.support import TINY, train, weights


def after_one_update(tamper_with):
    """The weights after an update in which other actions are ascribed to some of the decisions."""
    learner = PPOLearner(load_config(TINY))
    collect = learner.collector.collect

    def tampered(rng, cluster):
        rollout = collect(rng, cluster)
        assert 0 < rollout.by_learner.float().mean() < 1
        chosen = tamper_with(rollout.by_learner)
        rollout.action[chosen] = rollout.action_mask.int().argmax(dim=-1)[chosen]
        return rollout

    learner.collector.collect = tampered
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
    rollout = learner.collector.collect(np.random.default_rng(0))
    choices = rollout.action_mask.sum(dim=-1)
    uniform = torch.isclose(rollout.policy.amax(dim=-1), 1 / choices, rtol=1e-6, atol=0)
    assert uniform[rollout.by_learner].all()
    assert uniform[~rollout.by_learner & (choices > 2)].float().mean() < 0.5


def test_a_critic_that_sees_all_stays_out_of_the_checkpoint(tmp_path):
    plain, seeing = (train(tmp_path / one, {"ppo.critic": one}) for one in ("observation", "state"))
    assert weights(plain.folder).keys() == weights(seeing.folder).keys()
    assert weights(plain.folder) != weights(seeing.folder)
    assert not hanafuda_agents.load(seeing.checkpoint).sees_all
