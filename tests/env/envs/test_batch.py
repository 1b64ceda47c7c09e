import copy
import pickle

import numpy as np
import pytest
from scipy.stats import chisquare

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from hanafuda_env.engine import many
from hanafuda_env.support.seeds import derive_seed
from hanafuda_env.support.threads import ROWS_PER_TASK
from tests.support import (
    every_copier,
    every_setup_and_toy,
    in_a_fork,
    needs_fork,
    points_paid,
    snapshot,
    win_paid,
)


def run(batch, steps):
    return [
        [array.tobytes() for array in vars(batch.step(batch.sample_actions())).values()] for _ in range(steps)
    ]


def assert_shows(step, index, game):
    assert step.player[index] == game.player
    assert np.array_equal(step.observation[index], game.view(game.player).observation())
    assert np.flatnonzero(step.action_mask[index]).tolist() == game.legal_actions()


@every_setup_and_toy
@pytest.mark.parametrize(
    ("threads", "copy", "reward", "rounds"),
    [(1, True, "points", 2), (2, False, "points", 3), (1, False, "win", 1), (2, True, "win", 2)],
)
def test_the_batch_agrees_with_game_at_every_step(setup, threads, copy, reward, rounds):
    batch = hanafuda_env.vector(
        **setup, num_envs=3, seed=0, threads=threads, copy=copy, reward=reward, rounds=rounds
    )
    step = batch.reset()
    games, finished = [batch.game(index) for index in range(3)], 0
    openings = [game.scores for game in games]
    while finished < 4:
        for index, game in enumerate(games):
            assert_shows(step, index, game)
        actions = batch.sample_actions()
        step = batch.step(actions)
        for index, game in enumerate(games):
            round, paid = game.round, [0] * game.players
            game.step(actions[index])
            if reward == "points" and step.round_done[index]:
                paid, openings[index] = points_paid(game, openings[index]), game.scores
            elif game.is_over:
                paid = win_paid(game)
            assert step.rewards[index].tolist() == pytest.approx(paid)
            assert (step.done[index], step.truncated[index]) == (game.is_over, False)
            assert step.round_done[index] == (game.is_over or game.round != round)
            if game.is_over:
                assert tuple(step.final_scores[index]) == game.scores
                games[index] = batch.game(index)
                openings[index] = games[index].scores
                assert games[index].record().actions == ()
                assert games[index].record().deals[0] != game.record().deals[0]
                finished += 1
    for index, game in enumerate(games):
        assert (snapshot(batch.game(index)), batch.game(index).record()) == (snapshot(game), game.record())
    batch.close()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_match_keeps_its_whole_history(threads):
    batch = hanafuda_env.vector(num_envs=2, rounds=100, seed=0, threads=threads)
    played = [batch.step(actions := batch.sample_actions()) and actions for _ in range(600)]
    for index in range(2):
        assert list(batch.game(index).record().actions) == [actions[index] for actions in played]
    batch.close()


@every_setup_and_toy
def test_a_step_has_the_stated_shapes_and_types(setup):
    batch = hanafuda_env.vector(**setup, num_envs=5, seed=0)
    for step in (batch.reset(), batch.step(batch.sample_actions())):
        assert {name: (array.shape, array.dtype) for name, array in vars(step).items()} == {
            "player": ((5,), np.int64),
            "observation": ((5, batch.observation_size), np.float32),
            "action_mask": ((5, batch.num_actions), np.bool_),
            "rewards": ((5, batch.players), np.float32),
            "done": ((5,), np.bool_),
            "truncated": ((5,), np.bool_),
            "round_done": ((5,), np.bool_),
            "final_scores": ((5, batch.players), np.int64),
        }
        assert batch.state().shape == (5, batch.state_size)
    assert np.array_equal(batch.state()[:, : batch.observation_size], step.observation)


@pytest.mark.parametrize("copy", [True, False])
def test_later_steps_overwrite_a_steps_arrays_only_without_copy(copy):
    batch = hanafuda_env.vector(num_envs=4, seed=0, copy=copy)
    step = batch.step(batch.sample_actions())
    kept = [array.tobytes() for array in vars(step).values()]
    run(batch, 5)
    assert ([array.tobytes() for array in vars(step).values()] == kept) == copy


def test_writing_to_a_steps_arrays_or_a_games_copy_does_not_disturb_the_batch():
    batch, twin = (hanafuda_env.vector(num_envs=4, seed=0, copy=False) for _ in range(2))
    for array in (*vars(batch.reset()).values(), *vars(batch.step(batch.sample_actions())).values()):
        array[...] = 1
    game = batch.game(0)
    game.step(game.legal_actions()[0])
    twin.reset()
    run(twin, 1)
    assert snapshot(batch.game(0)) == snapshot(twin.game(0))
    assert run(batch, 30) == run(twin, 30)


@every_setup_and_toy
def test_a_seed_gives_the_same_play_whatever_the_threads(setup):
    def played(seed, threads):
        return run(hanafuda_env.vector(**setup, num_envs=7, rounds=1, seed=seed, threads=threads), 50)

    assert played(1, 1) == played(1, 2) == played(1, 64) != played(2, 1)


def test_threads_that_share_out_a_large_batch_change_no_result():
    def played(threads):
        batch = hanafuda_env.vector(num_envs=4 * ROWS_PER_TASK + 1, seed=0, threads=threads)
        return (
            run(batch, 2),
            batch.reset(seed=1).observation.tobytes(),
            batch.state().tobytes(),
            run(batch, 2),
        )

    assert played(1) == played(2) == played(3)


def test_an_illegal_action_in_the_last_threads_share_moves_no_environment():
    batch = hanafuda_env.vector(num_envs=2 * ROWS_PER_TASK, seed=0, threads=2)
    actions, before = batch.sample_actions(), batch.state()
    actions[-2:] = 63
    with pytest.raises(HanafudaError, match=f"Environment {batch.num_envs - 2}: Illegal action"):
        batch.step(actions)
    assert np.array_equal(batch.state(), before)


@pytest.mark.parametrize(
    ("made_with", "steps", "reset_with"), [(5, 0, None), (5, 3, None), (5, 0, 5), (6, 0, 5)]
)
def test_the_first_reset_deals_the_matches_of_the_seed(made_with, steps, reset_with):
    batch = hanafuda_env.vector(num_envs=12, seed=made_with)
    run(batch, steps)
    batch.reset(seed=reset_with)
    for row in range(12):
        assert batch.game(row).record() == Game(seed=derive_seed(5, "batch", 0, row)).record()


def test_a_seeded_reset_starts_over_and_an_unseeded_one_goes_on():
    batch = hanafuda_env.vector(num_envs=4, rules="japan", rounds=1, reward="win", seed=3)
    first = batch.reset().observation.tobytes(), run(batch, 40)
    assert batch.reset().observation.tobytes() != first[0]
    assert (batch.reset(seed=3).observation.tobytes(), run(batch, 40)) == first


def test_no_two_environments_of_neighbouring_seeds_share_a_deal():
    batches = [hanafuda_env.vector(num_envs=50, seed=seed) for seed in range(3)]
    assert len({batch.game(index).stock for batch in batches for index in range(50)}) == 150


@every_setup_and_toy
@pytest.mark.parametrize("copier", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copied_batch_goes_on_as_the_original_does(setup, copier):
    batch = hanafuda_env.vector(**setup, num_envs=4, rounds=2, seed=0, threads=2, copy=False)
    run(batch, 20)
    twin = copier(batch)
    assert run(twin, 80) == run(batch, 80)
    assert twin.game(3).record() == batch.game(3).record()
    assert np.array_equal(twin.reset().observation, batch.reset().observation)


@every_setup_and_toy
def test_one_illegal_action_names_its_environment_and_moves_none(setup):
    batch = hanafuda_env.vector(**setup, num_envs=4, seed=0, threads=2)
    mask = batch.reset().action_mask
    actions, before = mask.argmax(axis=1), pickle.dumps(batch)
    actions[3] = mask[3].argmin()
    with pytest.raises(HanafudaError, match=r"Environment 3: Illegal action .* legal actions are"):
        batch.step(actions)
    assert pickle.dumps(batch) == before


@pytest.mark.parametrize(
    "convert",
    [list, lambda a: a.astype(np.uint8), lambda a: a.astype(">i4"), lambda a: np.repeat(a, 2)[::2]],
    ids=["list", "bytes", "big-endian", "strided"],
)
def test_actions_may_be_integers_in_any_form(convert):
    batch, twin = (hanafuda_env.vector(num_envs=4, seed=0) for _ in range(2))
    actions = batch.sample_actions()
    assert np.array_equal(batch.step(convert(actions)).observation, twin.step(actions).observation)


def test_sampled_actions_are_uniform_among_the_legal_ones():
    batch = hanafuda_env.vector(num_envs=2, seed=0)
    drawn = np.array([batch.sample_actions() for _ in range(3000)])
    pairs, counts = np.unique(drawn, axis=0, return_counts=True)
    first, second = (batch.game(index).legal_actions() for index in range(2))
    assert pairs.tolist() == [[one, two] for one in first for two in second]
    assert chisquare(counts).pvalue > 0.001


def test_a_batchs_match_is_the_game_of_its_seed():
    game = hanafuda_env.vector(num_envs=2, seed=0).game(1)
    assert snapshot(Game(seed=game.record().seed)) == snapshot(game)


def test_a_step_that_ctrl_c_cuts_short_leaves_the_batch_sound(monkeypatch):
    batch = hanafuda_env.vector("koikoi", num_envs=2, rounds=30, seed=0)
    batch.reset()
    kernel = many.step

    def interrupted(*arguments):
        kernel(*arguments)
        raise KeyboardInterrupt  # Python hears Ctrl-C just as compiled code returns

    monkeypatch.setattr(many, "step", interrupted)
    played = []
    for _ in range(140):
        played.append(batch.sample_actions())
        with pytest.raises(KeyboardInterrupt):
            batch.step(played[-1])
    assert [batch.game(row).record().actions for row in range(2)] == list(zip(*played, strict=True))


@every_copier
def test_only_copies_of_an_unseeded_and_unused_batch_deal_differently(copier):
    new, was_reset, was_stepped = (hanafuda_env.vector(num_envs=2) for _ in range(3))
    was_reset.reset()
    run(was_stepped, 1)
    batches = new, was_reset, was_stepped, hanafuda_env.vector(num_envs=2, seed=0)
    deals = [{copier(batch).reset().observation.tobytes() for _ in range(6)} for batch in batches]
    assert list(map(len, deals)) == [6, 1, 1, 1]


@needs_fork
def test_a_threaded_batch_goes_on_after_a_fork():
    batch = hanafuda_env.vector(num_envs=8, seed=0, threads=2)
    run(batch, 3)
    assert in_a_fork(lambda: (run(batch, 3), batch.close())) == (run(batch, 3), None)
