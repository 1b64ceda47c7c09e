"""The wrapper that gives a stock learner the legal actions as slots."""

import gymnasium
import numpy as np
import pytest

from hanafuda_agents import ActionSlots
from hanafuda_env import HanafudaError, View
from hanafuda_env.core.registry import GAMES
from tests.support import every_game


def wrapped(game="koikoi", **options):
    return ActionSlots(
        gymnasium.make(f"hanafuda_agents:{GAMES[game]}", opponent="random", rounds=1, **options)
    )


@every_game
def test_a_slot_plays_that_legal_action_and_an_agent_is_shown_the_same(setup):
    env, rng, ended = wrapped(**setup, seat=0, on_illegal="raise"), np.random.default_rng(0), False
    observation, info = env.reset(seed=1)
    while not ended:
        before = env.unwrapped.game
        expected, mask = ActionSlots.observe(before.view(0))
        assert env.observation_space.contains(observation) and np.array_equal(observation, expected)
        assert mask.tolist() == env.action_masks().tolist() == info["action_mask"].tolist()
        assert mask.sum() == len(before.legal_actions())
        slot = rng.integers(mask.sum())
        observation, _, terminated, truncated, info = env.step(slot)
        assert env.unwrapped.game.actions_played[before.action_count] == before.legal_actions()[slot]
        ended = terminated or truncated


def test_a_slot_tells_what_its_card_takes_or_lays_down():
    view = View.from_cards(hand=[0, 4, 8, 12, 16, 20, 24, 28], field=[1, 2, 3, 5, 6, 33, 37, 41])
    slots = ActionSlots.observe(view)[0][: 4 * 16].reshape(16, 4)
    assert slots[:3].tolist() == [[1, 1.25, 0, 1], [1, 0.75, 0, 0], [0, 0, 1, 0]]
    assert not slots[8:].any()


@pytest.mark.parametrize("slot", [-1, 15, 16])
def test_an_empty_slot_is_an_illegal_action(slot):
    env = wrapped()
    env.reset(seed=0)
    _, _, terminated, _, info = env.step(slot)
    assert terminated and info["illegal_action"]


def test_what_it_cannot_wrap_is_refused():
    for make in (
        lambda: wrapped(mask_in_observation=True),
        lambda: ActionSlots(gymnasium.make("CartPole-v1")),
    ):
        with pytest.raises(HanafudaError, match="ActionSlots wraps"):
            make()
