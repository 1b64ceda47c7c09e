import numpy as np
import pytest

from hanafuda_training.rollouts.advantages import advantages


def plain(player, values, rewards, discounts, gamma, gae_lambda, step):
    """One decision's advantage, by walking on to its seat's next; None if the rollout ends first."""
    seat, earned, weight = player[step], 0.0, 1.0
    for now in range(step, len(player)):
        if now > step and player[now] == seat:
            later = plain(player, values, rewards, discounts, gamma, gae_lambda, now) or 0.0
            return earned + weight * gamma * (values[now] + gae_lambda * later) - values[step]
        earned += weight * rewards[now, seat]
        weight *= discounts[now]
        if weight == 0:
            return earned - values[step]
    return None


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize(("gamma", "gae_lambda"), [(1, 1), (0.9, 0.8), (1, 0)])
def test_advantages_agree_with_a_plain_walk_along_each_seats_decisions(seats, gamma, gae_lambda):
    rng, size = np.random.default_rng(0), (30, 12)
    player, values = rng.integers(seats, size=size), rng.normal(size=size)
    rewards = rng.normal(size=(*size, seats))
    discounts = rng.choice([1, 0.5, 0], size, p=[0.7, 0.2, 0.1])  # a turn, a round's end, a match's end
    result, known = advantages(player, values, rewards, discounts, gamma, gae_lambda)
    for step, env in np.ndindex(size):
        columns = (array[:, env] for array in (player, values, rewards, discounts))
        expected = plain(*columns, gamma, gae_lambda, step)
        assert known[step, env] == (expected is not None)
        assert result[step, env] == pytest.approx(expected or 0, abs=1e-4)
    assert known.any() and not known.all()


def test_a_loss_paid_on_the_opponents_step_reaches_the_loser_and_not_the_next_match():
    player = np.array([[0], [0], [1], [1], [0]])
    rewards = np.array([[0, 0], [0, 0], [-5, 5], [0, 0], [2, -2]])[:, None]
    discounts = np.array([[1], [1], [0], [1], [0]])
    result, known = advantages(player, np.zeros((5, 1)), rewards, discounts, 1, 1)
    assert result[:, 0].tolist() == [-5, -5, 5, -2, 2] and known.all()
