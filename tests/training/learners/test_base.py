"""What every learner shares."""

import pytest

from hanafuda_env import HanafudaError
from tests.training.support import AFTERSTATES, DMC, MMD, SMALL, UPDATE, curves, interrupted, train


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


def test_a_budget_of_cpu_time_takes_the_place_of_steps_and_is_kept_on_resuming(tmp_path, monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr("hanafuda_training.learners.base.time.process_time", lambda: next(clock))
    assert train(tmp_path, {"cpu_seconds": 3}).steps == 4 * UPDATE  # the first update is free
    rates = [rate for _, rate in curves(tmp_path)["charts/learning_rate"]]
    assert rates == pytest.approx([2e-3 + share * (5e-5 - 2e-3) for share in (0, 0, 1 / 3, 2 / 3)])
    assert train(tmp_path, {"cpu_seconds": 3}, resume=True).steps == 4 * UPDATE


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
