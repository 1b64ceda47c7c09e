"""MMD, Deep Monte Carlo, and what every learner shares."""

import numpy as np
import pytest
import torch

import hanafuda_agents
import hanafuda_training
from hanafuda_env import HanafudaError
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.dmc import DMCLearner, returns
from hanafuda_training.learners.mmd import MMDLearner, divergence
from tests.training.support import AFTERSTATES, TINY, UPDATE, curves, interrupted, train

SMALL = {"num_envs": 16, "rollout": 16, "minibatch": 64}
MMD = TINY | {"learner": "mmd", "mmd": SMALL}
DMC = TINY | {"learner": "dmc", "reward": "points", "dmc": SMALL | {"round_discount": 0}}


@pytest.mark.parametrize(
    "config",
    [
        MMD,
        MMD | {"mmd": SMALL | {"magnet_every": 3 * UPDATE}},
        MMD | {"network": AFTERSTATES["network"]},
        DMC,
    ],
    ids=["mmd", "moving-magnet", "mmd-afterstates", "dmc"],
)
def test_an_interrupted_run_resumes_as_if_unbroken(config, tmp_path):
    unbroken = train(tmp_path / "unbroken", config=config)
    resumed = interrupted(tmp_path / "broken", config, 4)
    assert resumed.checkpoint.read_bytes() == unbroken.checkpoint.read_bytes()
    assert len(curves(resumed.folder)["losses/value_loss"]) == 8


@pytest.mark.parametrize("config", [MMD, DMC], ids=["mmd", "dmc"])
def test_a_few_seconds_of_training_beat_random(config, tmp_path):
    size = {"num_envs": 128, "rollout": 64, "minibatch": 256, "learning_rate": 0.004, "reward_scale": 0.1}
    overrides = {"steps": 80_000, config["learner"]: size, "reward": "points", "checkpoint_every": 10**6}
    final = {"every": 0, "final_opponents": ["random"], "final_matches": 400}
    assert train(tmp_path, overrides | {"evaluation": final}, config=config).pairs[0].win_rate_low > 0.6


def test_the_divergence_is_kullback_leiblers_and_ignores_illegal_actions():
    log_policy = torch.tensor([[0.0, np.log(3), -1e9]]).log_softmax(dim=1)
    expected = 0.25 * np.log(0.25 / 0.5) + 0.75 * np.log(0.75 / 0.5)
    assert divergence(log_policy, torch.tensor([[0.5, 0.5, 0]])).item() == pytest.approx(expected, abs=1e-6)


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


@pytest.mark.parametrize("round_discount", [0, 1])
def test_a_monte_carlo_target_is_what_the_seat_was_paid_until_the_episodes_end(round_discount):
    learner = DMCLearner(load_config(DMC, {"dmc.round_discount": round_discount, "dmc.rollout": 60}))
    rollout = learner.collect(np.random.default_rng(0))
    targets, usable = returns(rollout, learner.config.dmc)
    ends = rollout.done if round_discount else rollout.round_done
    assert 0 < usable.float().mean() < 1
    for now, env in np.ndindex(*usable.shape):
        later = ends[now:, env].nonzero().flatten().tolist()
        assert usable[now, env] == bool(later)
        if later:
            paid = rollout.rewards[now : now + later[0] + 1, env, rollout.player[now, env]].sum()
            assert targets[now, env] == pytest.approx(paid.item())


def test_deep_monte_carlo_explores_by_epsilon_and_its_checkpoint_is_greedy(tmp_path):
    rollout = DMCLearner(load_config(DMC, {"dmc.epsilon": 0.2})).collect(np.random.default_rng(0))
    assert torch.allclose(rollout.policy.amax(dim=-1), 0.8 + 0.2 / rollout.action_mask.sum(dim=-1))
    checkpoint = train(tmp_path, config=DMC).checkpoint
    assert hanafuda_agents.load(checkpoint).greedy
    assert not hanafuda_agents.load(checkpoint, greedy=False).greedy


def test_a_budget_of_cpu_time_takes_the_place_of_steps_and_is_kept_on_resuming(tmp_path, monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr("hanafuda_training.learners.base.time.process_time", lambda: next(clock))
    assert train(tmp_path, {"cpu_seconds": 3}).steps == 4 * UPDATE  # the first update is free
    rates = [rate for _, rate in curves(tmp_path)["charts/learning_rate"]]
    assert rates == pytest.approx([2e-3 + share * (5e-5 - 2e-3) for share in (0, 0, 1 / 3, 2 / 3)])
    assert train(tmp_path, {"cpu_seconds": 3}, resume=True).steps == 4 * UPDATE


def test_the_curves_of_a_run_that_lost_updates_are_read_as_tensorboard_shows_them(tmp_path):
    train(tmp_path, {"steps": 2 * UPDATE})
    early = (tmp_path / "resume.safetensors").read_bytes()
    train(tmp_path, resume=True)
    (tmp_path / "resume.safetensors").write_bytes(early)
    train(tmp_path, {"steps": 3 * UPDATE}, resume=True)
    losses = hanafuda_training.curves(tmp_path)["losses/value_loss"]
    assert list(losses.items()) == curves(tmp_path)["losses/value_loss"]
    assert list(losses.index) == [UPDATE, 2 * UPDATE, 3 * UPDATE]
    with pytest.raises(HanafudaError, match="no curves"):
        hanafuda_training.curves(tmp_path / "absent")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"learner": "dcm"}, "Unknown learner 'dcm'.* module:attribute"),
        ({"learner": "custom"}, "Unknown learner"),
        ({"network": AFTERSTATES["network"], "reward": "win"}, "no action values for dmc"),
        ({"network.options.width": 3}, "options are for a network of your own"),
        ({"reward": "win"}, "only the last round would pay"),
        ({"epsilon": 0.1}, "Did you mean 'dmc.epsilon'"),
    ],
)
def test_what_cannot_work_is_refused_before_a_folder_is_made(tmp_path, overrides, message):
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", overrides, config=DMC)
    assert not (tmp_path / "run").exists()
