import numpy as np

from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.ppo import PPOLearner
from hanafuda_training.learners.td import TDLearner
from tests.support import play
from tests.training.support import AFTERSTATES, TD


def test_every_round_is_counted_from_both_sides_even_if_one_never_moved():
    learner = TDLearner(load_config(TD, {"td.rollout": 60, "td.num_envs": 256}))
    learner.collector.collect(0.01, np.random.default_rng(0))
    counts = learner.equity_counts.counts
    assert counts.sum() == 2 * learner.collector.rollout.round_done.sum()
    assert np.array_equal(counts[:, 1], counts[:, 0, ::-1, ::-1])
    assert np.flatnonzero(counts.sum(axis=(1, 2, 3))).tolist() == [0, 1, 2]  # of matches of 1 and 3 rounds


def test_ppo_counts_the_same_outcomes_that_the_matches_records_show():
    learner = PPOLearner(load_config(AFTERSTATES, {"rules": "japan", "rounds": 1, "pool.share": 0}))
    games, rollout = (
        [learner.collector.batch.game(env) for env in range(16)],
        learner.collector.collect(np.random.default_rng(0)),
    )
    ends = [(t, env) for t, env in rollout.done.nonzero().tolist() if not rollout.done[:t, env].any()]
    assert ends
    for t, env in ends:
        own, other = play(games[env], *rollout.action[: t + 1, env].tolist()).scores
        assert learner.equity_counts.gains[t, env].tolist() == [own - other, other - own]
