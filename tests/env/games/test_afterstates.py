"""What holds for the afterstates of any game."""

import numpy as np

import hanafuda_env
from hanafuda_env.engine.afterstates import ACTION, FIRST_CODE, GAIN, ROUNDS
from tests.support import every_setup


@every_setup
def test_the_rows_are_the_legal_actions_in_order_and_each_code_is_of_its_own_column(setup):
    batch = hanafuda_env.vector(**setup, num_envs=128, rounds=2, version=1, seed=0)
    codebook, step = batch.matches.setup.codebook, batch.reset()
    lowest = codebook.first_codes()[FIRST_CODE:]
    beyond = np.append(lowest[1:], codebook.size)
    for _ in range(200):
        rows = step.observation[:, -codebook.most_rows * codebook.width :].reshape(128, -1, codebook.width)
        used, actions = rows[..., ROUNDS] > 0, rows[..., ACTION].astype(int)
        offered = np.zeros_like(step.action_mask)
        offered[np.nonzero(used)[0], actions[used]] = True
        assert np.array_equal(offered, step.action_mask) and (np.diff(actions)[used[:, 1:]] >= 0).all()
        codes = rows[used & (rows[..., GAIN] == 0), FIRST_CODE:]
        assert ((lowest <= codes) & (codes < beyond)).all()
        step = batch.step(batch.sample_actions())
