import copy
import pickle
import re
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from hanafuda_agents.gyms import GymVectorEnv
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.registry import GAMES
from hanafuda_env.support.seeds import derive_seed
from tests.agents.support import BOTS, Lowest, small_network
from tests.support import every_copier, every_game, every_setup, points_paid

ID = "hanafuda_agents:KoiKoi-v0"


def single(game="koikoi", **options):
    return gymnasium.make(f"hanafuda_agents:{GAMES[game]}", **{"rounds": 2} | options)


def test_version_2_gives_the_learners_seat_its_history_in_each_episode():
    env = single(version=2, seat=1, rounds=1)
    for seed in (0, 0, 1):
        observation, info = env.reset(seed=seed)
        while info["action_mask"].any():
            observation, *_, info = env.step(info["action_mask"].argmax())
            assert np.array_equal(observation, env.unwrapped.game.view(1).observation(2))


def vector(**options):
    return gymnasium.make_vec(ID, 4, **{"rounds": 1} | options)


both_kinds = pytest.mark.parametrize("make", [single, vector])


def lowest(env):
    return env.unwrapped.action_masks().argmax(axis=-1)


def steps(env, how_many):
    for _ in range(how_many):
        yield (step := env.step(lowest(env)))
        if step[2] is True:
            yield env.reset()


def episode(env):
    rewards, over = [], False
    while not over:
        _, reward, over, _, info = env.step(lowest(env))
        rewards.append(reward)
    return rewards, info


def check_strictly(env):
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings(
            "ignore", ".*observation space m..imum value is -?infinity"
        )  # as for CartPole
        check_env(env.unwrapped, skip_render_check=True)


@every_setup
def test_check_env_warns_of_nothing_but_infinite_bounds(setup):
    check_strictly(single(**setup))


@pytest.mark.parametrize("opponent", [*BOTS, Lowest, small_network])
def test_check_env_passes_against_every_kind_of_opponent(opponent):
    check_env(single(opponent=opponent).unwrapped, skip_render_check=True)


def test_check_env_passes_in_every_render_mode():
    check_env(single(render_mode="ansi").unwrapped)


@both_kinds
@pytest.mark.parametrize("mode", ["ansi", "rgb_array", "human"])
def test_every_render_mode_draws(make, mode, capsys):
    env = make(render_mode=mode)
    env.reset(seed=0)
    drawn = env.render()
    if mode == "human":
        assert drawn is None and capsys.readouterr().out.strip()
        return
    frames = drawn if make is vector else (drawn,)
    assert len(frames) == (4 if make is vector else 1)
    for frame in frames:
        assert frame.strip() if mode == "ansi" else (frame.dtype, frame.shape[2]) == (np.uint8, 3)


def test_the_learner_is_given_its_own_seats_view():
    env, seats = single().unwrapped, set()
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        view = env.game.view(info["seat"])
        assert np.array_equal(observation, view.observation())
        assert np.flatnonzero(info["action_mask"]).tolist() == view.legal_actions() != []
        seats.add(info["seat"])
    assert seats == {0, 1}


@both_kinds
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("opponent", ["random", "hard,simulations=30", small_network])
def test_a_copy_goes_on_exactly_as_the_original(make, duplicate, opponent):
    env = make(opponent=opponent)
    env.reset()
    list(steps(env, 5))
    other = duplicate(env)
    assert data_equivalence(list(steps(env, 30)), list(steps(other, 30)), exact=True)


@both_kinds
def test_a_seeded_reset_repeats_the_episodes(make):
    env = make(opponent="random")
    first, again, other = ([env.reset(seed=seed), *steps(env, 30)] for seed in (1, 1, 2))
    assert data_equivalence(first, again, exact=True)
    assert not np.array_equal(first[0][0], other[0][0])


def test_a_seeded_reset_keeps_the_options():
    env = single(rules="japan", rounds=3, seat=1, reward="win")
    for seed in range(4):
        assert env.reset(seed=seed, options={"unknown": 1})[1]["seat"] == 1
        rewards, _ = episode(env)
        game = env.unwrapped.game
        assert (game.rules.name, game.rounds) == ("japan", 3)
        assert rewards == [0] * (len(rewards) - 1) + [np.sign(game.scores[1] - game.scores[0])]


@every_setup
def test_rewards_sum_to_the_final_margin(setup):
    env = single(**setup)
    for seed in range(6):
        env.reset(seed=seed)
        rewards, info = episode(env)
        assert sum(rewards) == pytest.approx(points_paid(env.unwrapped.game, 0)[info["seat"]], abs=1e-4)


def test_points_paid_before_the_first_move_arrive_with_the_first_step():
    env = single(seat=0).unwrapped
    seed = next(seed for seed in range(5000) if env.reset(seed=seed) and env.game.scores[1])
    env.reset(seed=seed)
    behind = env.game.scores[1]
    rewards, _ = episode(env)
    assert rewards[0] == -behind
    assert sum(rewards) == env.game.scores[0] - env.game.scores[1]


def test_a_match_that_ends_before_the_first_move_is_dealt_again():
    _, info = gymnasium.make_vec(ID, 2000, rounds=1).reset(seed=0)
    assert (info["action_mask"].sum(axis=1) > 0).all()


@pytest.mark.parametrize("action", [49, 50, -1, 2**70])
def test_an_illegal_action_ends_the_episode_with_its_reward_and_a_flag(action):
    env = single(illegal_reward=-7)
    env.reset(seed=0)
    _, reward, terminated, truncated, info = env.unwrapped.step(action)
    assert (reward, terminated, truncated, info["illegal_action"]) == (-7, True, False, True)
    with pytest.raises(HanafudaError, match="call reset"):
        env.unwrapped.step(0)
    assert not env.reset()[1]["illegal_action"]


@every_game
@pytest.mark.parametrize("rounds", [1, 6])
def test_by_default_an_illegal_action_costs_about_what_a_bad_match_does(setup, rounds):
    envs = gymnasium.make_vec(f"hanafuda_agents:{GAMES[setup['game']]}", 200, rounds=rounds)
    envs.reset(seed=0)
    returns, playing = np.zeros(200), np.ones(200, bool)
    rng = np.random.default_rng(0)
    while playing.any():
        mask = envs.action_masks()
        _, rewards, terminated, truncated, _ = envs.step((mask * rng.random(mask.shape)).argmax(axis=1))
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    envs.reset(seed=0)
    cost = np.median(envs.step([-1] * 200)[1])
    assert 3 * returns.min() < cost < np.quantile(returns, 0.25)


def test_an_illegal_action_pays_less_than_a_lost_match_where_only_the_win_is_paid():
    env = single(reward="win")
    env.reset(seed=0)
    assert env.step(49)[1] == -2


def test_an_illegal_action_ends_only_its_own_environment():
    env = vector(illegal_reward=-7, rounds=2)
    env.reset(seed=0)
    _, rewards, terminated, _, info = env.step([49, *lowest(env)[1:]])
    assert rewards[0] == -7
    assert terminated.tolist() == info["illegal_action"].tolist() == [True, False, False, False]


@both_kinds
def test_an_illegal_action_that_raises_changes_nothing(make):
    env = make(on_illegal="raise", opponent="random")
    env.reset(seed=0)
    untouched = copy.deepcopy(env)
    with pytest.raises(ValueError, match="the legal actions are"):
        env.step(49 if make is single else [*lowest(env)[:3], 49])
    assert data_equivalence(list(steps(env, 10)), list(steps(untouched, 10)), exact=True)


def test_the_native_vector_starts_the_next_episode_on_the_step_after_the_last():
    env = vector()
    assert isinstance(env.unwrapped, GymVectorEnv)
    assert env.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.NEXT_STEP
    env.reset(seed=0)
    ended, restarts = np.zeros(4, bool), 0
    for _ in range(40):
        observation, rewards, terminated, _, info = env.step(np.where(ended, 49, lowest(env)))
        assert observation in env.observation_space and not info["illegal_action"].any()
        for row in np.flatnonzero(ended):
            assert (rewards[row], terminated[row], len(env._duels.view(row).hand)) == (0, False, 8)
            restarts += 1
        ended = terminated
    assert restarts > 4


@both_kinds
def test_returned_arrays_are_never_reused(make):
    env = make()
    first = env.reset(seed=0)
    kept = [(first, copy.deepcopy(first)), *((step, copy.deepcopy(step)) for step in steps(env, 30))]
    assert all(data_equivalence(step, as_it_was, exact=True) for step, as_it_was in kept)


def test_episode_statistics_count_a_match():
    env = gymnasium.wrappers.RecordEpisodeStatistics(single())
    env.reset(seed=0)
    rewards, info = episode(env)
    assert (info["episode"]["r"], info["episode"]["l"]) == (sum(rewards), len(rewards))


def test_episode_statistics_of_a_vector_give_each_matchs_margin():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector(rounds=2))
    env.reset(seed=0)
    margins = []
    for _, _, terminated, _, info in steps(env, 60):
        for row in np.flatnonzero(terminated):
            view = env.unwrapped._duels.view(row)
            margins.append(view.scores[view.seat] - view.scores[1 - view.seat])
            assert info["episode"]["r"][row] == margins[-1]
    assert any(margins)


@both_kinds
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oponent": "easy"}, "Did you mean 'opponent'"),
        ({"opponent": "eazy"}, "Did you mean 'easy'"),
        ({"seat": 2}, "seat must be"),
        ({"on_illegal": "rise"}, "Did you mean 'raise'"),
        ({"illegal_reward": float("nan")}, "finite number"),
    ],
)
def test_bad_options_are_refused(make, options, message):
    with pytest.raises(HanafudaError, match=message):
        make(**options)


@pytest.mark.parametrize("actions", [[0, 1], [0.5] * 4, None])
def test_a_vector_refuses_what_is_not_one_whole_number_an_environment(actions):
    env = vector()
    env.reset(seed=0)
    with pytest.raises(HanafudaError, match=r"Expected 4 actions|must be integers"):
        env.step(actions)


def test_version_1_is_played_against_the_champion():
    env = gymnasium.make("hanafuda_agents:KoiKoi-v0", opponent="champion", version=1, rounds=2)
    observation, info = env.reset(seed=0)
    over = False
    while not over:
        assert observation in env.observation_space
        action = int(info["action_mask"].argmax())
        assert observation[322] == action  # the first afterstate's
        observation, _, over, _, info = env.step(action)


@both_kinds
def test_the_mask_can_be_part_of_the_observation(make):
    plain, both = make(), make(mask_in_observation=True)
    runs = ([env.reset(seed=0), *steps(env, 30)] for env in (plain, both))
    for (tensor, *_, info), (observation, *_) in zip(*runs, strict=True):
        assert observation in both.observation_space
        assert data_equivalence(observation, {"observation": tensor, "action_mask": info["action_mask"]})


def test_check_env_passes_with_the_mask_in_the_observation():
    check_strictly(single(mask_in_observation=True))


@pytest.mark.parametrize("mode", ["Disabled", gymnasium.vector.AutoresetMode.DISABLED])
def test_without_autoreset_the_caller_starts_the_ended_episodes_and_no_others(mode):
    env = vector(autoreset_mode=mode, rounds=2)
    assert env.autoreset_mode is env.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.DISABLED
    env.reset(seed=0)
    before, _, ended, _, _ = env.step([*lowest(env)[:3], 49])
    with pytest.raises(HanafudaError, match="environment 3 is over"):
        env.step(lowest(env))
    after, info = env.reset(options={"reset_mask": ended})
    assert np.array_equal(after[:3], before[:3])
    assert info["action_mask"][3].sum() == 8
    assert not env.step(lowest(env))[2].any()


def test_an_unknown_autoreset_mode_is_refused():
    with pytest.raises(HanafudaError, match="Did you mean 'SameStep'"):
        vector(autoreset_mode="SameSteps")


@pytest.mark.parametrize("with_mask", [False, True])
def test_same_step_autoreset_gives_what_gymnasiums_own_vector_does(with_mask):
    options = {"rounds": 1, "opponent": Lowest, "mask_in_observation": with_mask}
    ours = gymnasium.make_vec(ID, 1, autoreset_mode="SameStep", **options)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: single(**options)], autoreset_mode="SameStep")
    assert data_equivalence(ours.reset(seed=0), theirs.reset(seed=0), exact=True)
    endings = 0
    for number in range(60):
        actions = np.array([49]) if number == 0 else lowest(ours)
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        endings += "final_obs" in step[4]
    assert endings > 2


def test_same_step_autoreset_tells_only_of_the_episodes_that_ended():
    env, waiting = vector(autoreset_mode="SameStep", rounds=2), vector(rounds=2)
    env.reset(seed=0), waiting.reset(seed=0)
    actions = [*lowest(env)[:3], 49]
    (observation, *_, info), (last, *_) = env.step(actions), waiting.step(actions)
    for mask in info["_final_obs"], info["_final_info"], info["final_info"]["_seat"]:
        assert mask.tolist() == [False, False, False, True]
    assert data_equivalence(list(info["final_obs"]), [None, None, None, last[3]], exact=True)
    assert info["final_info"]["illegal_action"][3] and not info["illegal_action"][3]
    assert not info["final_info"]["action_mask"].any()
    assert (observation == last).all(axis=1).tolist() == [True, True, True, False]


def test_the_manuals_reset_mask_recipe_runs_under_episode_statistics():
    manual = (Path(__file__).parents[2] / "docs/reference/environments.md").read_text("utf-8")
    (recipe,) = re.findall(r"`([^`\n]*reset_mask[^`\n]*)`", manual)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector(autoreset_mode="Disabled"))
    envs.reset(seed=0)
    lengths = np.zeros(4, int)
    for _, _, terminated, truncated, info in steps(envs, 40):
        lengths += 1
        assert all(info["episode"]["l"][row] == lengths[row] for row in np.flatnonzero(terminated))
        lengths[terminated] = 0
        exec(recipe, {"envs": envs, "terminated": terminated, "truncated": truncated})
    assert envs.episode_count > 4


@pytest.mark.parametrize(
    ("mask", "message"),
    [([True] * 4, "4 booleans"), (np.ones(3, bool), "4 booleans"), (np.arange(4) < 2, "Call reset")],
)
def test_a_reset_mask_that_does_not_fit_is_refused(mask, message):
    with pytest.raises(HanafudaError, match=message):
        vector().reset(options={"reset_mask": mask})


@both_kinds
@every_copier
def test_copies_of_a_new_environment_have_their_own_deals_and_opponents(make, copier):
    opponent = Lowest()
    opponent.rng.random()  # so its generator exists before the copying
    new = make(opponent=opponent)
    copies = [copier(new) for _ in range(6)]
    assert len({env.reset()[0].tobytes() for env in copies}) == 6
    assert len({env.unwrapped._duels._opponent.rng.random() for env in copies}) == 6


@both_kinds
def test_setting_np_random_steers_the_deals_until_a_seed_is_given(make):
    env = make(opponent="random")

    def played(seed):
        env.np_random = np.random.default_rng(seed)
        return [env.reset(), *steps(env, 20), env.reset()]

    first, other, again = played(1), played(2), played(1)
    assert data_equivalence(first, again, exact=True)
    assert len({one[0].tobytes() for one in (first[0], first[-1], other[0])}) == 3
    env.reset(seed=5)
    env.reset()
    game = env.unwrapped._duels.started().game(0)
    assert (
        game.record().deals[0]
        == Game(seed=derive_seed(5, "deal", 1 if make is single else 4)).record().deals[0]
    )


def test_fields_that_vary_still_vary_when_rescaled():
    plain = single(rounds=12)
    low, high = plain.observation_space.low, plain.observation_space.high
    targets = (np.where(np.isinf(bound), bound, end) for bound, end in ((low, -1), (high, 1)))
    rescaled = gymnasium.wrappers.RescaleObservation(single(rounds=12), *targets)
    before, after = (
        np.ptp([env.reset(seed=0)[0], *(step[0] for step in steps(env, 300))], axis=0)
        for env in (plain, rescaled)
    )
    assert before[np.isinf(high)].all()
    assert (after >= before).all()
