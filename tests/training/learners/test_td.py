import shutil

import numpy as np
import pytest
import torch

import hanafuda_agents
from hanafuda_agents.networks.afterstates import torch_form
from hanafuda_agents.networks.afterstates.equity import OUTCOMES
from hanafuda_env import HanafudaError, HanafudaNotice
from hanafuda_env.engine.afterstates import FIRST_CODE
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners import td_kernels
from hanafuda_training.learners.td import TDLearner
from tests.agents.support import small_network
from tests.support import DATA
from tests.training.support import AFTERSTATES, TD, TINY, UPDATE, curves, interrupted, train, weights


def played(overrides=None):
    learner = TDLearner(load_config(TD, {"td.rollout": 60} | (overrides or {})))
    learner.collector.collect(0.01, np.random.default_rng(0))
    return learner


@pytest.mark.parametrize("td_lambda", [0, 0.3, 1])
@pytest.mark.parametrize("opponent", ["", "easy"])
def test_a_target_is_the_seats_next_forecast_or_the_rounds_outcome(td_lambda, opponent):
    learner = played({"td.td_lambda": td_lambda, "opponent": opponent})
    rollout, forecasts = learner.collector.rollout, learner.collector.rollout.forecasts.copy()

    def target(t, env):
        seat = rollout.player[t, env]
        for later in range(t, len(forecasts)):
            if later > t and rollout.player[later, env] == seat:
                beyond, own = target(later, env), forecasts[later, env]
                return own if beyond is None else own + td_lambda * (beyond - own)
            if rollout.round_done[later, env]:
                return np.eye(64)[np.abs(OUTCOMES - rollout.gains[later, env, seat]).argmin()]
        return None

    usable = learner.make_targets(rollout)
    assert 0.3 < usable.mean() < 1
    for t, env in np.ndindex(usable.shape):
        expected = target(t, env) if rollout.by_learner[t, env] else None
        assert usable[t, env] == (expected is not None and rollout.action[t, env] != 48)
        if usable[t, env]:
            assert rollout.forecasts[t, env] == pytest.approx(expected, abs=1e-5)


def test_the_gradient_is_torchs_of_the_cross_entropy_and_the_values_error():
    learner = played({"td.value_weight": 7})
    rollout, network = learner.collector.rollout, learner.network
    decisions = np.flatnonzero(learner.make_targets(rollout))[:50]
    learner._add_gradients(rollout, decisions)

    rows = torch.tensor(rollout.afterstates.reshape(rollout.action.size, -1)[decisions]).long()
    targets = torch.tensor(rollout.forecasts.reshape(-1, 64)[decisions, :63])
    forecasts = torch_form._run_layers(network.table, network.dense, rows[:, FIRST_CODE:])[:, :63].softmax(
        dim=1
    )
    worths = torch_form._values_after(network.equity, rows[:, None], torch.tensor(OUTCOMES))
    values = (forecasts * worths).sum(dim=1)
    spreads = (forecasts * (worths - values[:, None]) ** 2).sum(
        dim=1
    ).sqrt().detach() + td_kernels.LEAST_SPREAD
    value_loss = ((values - (targets * worths).sum(dim=1)) ** 2 / spreads).sum() / 2
    (7 * value_loss - (targets * forecasts.log()).sum()).backward()
    assert learner._gradients[0][1] == pytest.approx(network.dense.grad.numpy(), abs=2e-3)


def test_a_step_is_torchs_adam_with_decoupled_decay():
    rng = np.random.default_rng(0)
    ours, moments = rng.normal(size=50).astype(np.float32), np.zeros((2, 50), np.float32)
    theirs = torch.tensor(ours, requires_grad=True)
    optimiser = torch.optim.AdamW([theirs], lr=0.01, weight_decay=0.5, eps=1e-9)
    for step in range(1, 6):
        gradient = rng.normal(size=50).astype(np.float32)
        theirs.grad = torch.tensor(gradient / 8)
        optimiser.step()
        td_kernels.adam_step(ours, gradient, *moments, 8, 0.01, 0.5, step)
        assert not gradient.any()
    assert ours == pytest.approx(theirs.detach().numpy(), abs=1e-5)


def test_threads_play_the_same_matches_and_differ_only_in_rounding():
    one, three = (TDLearner(load_config(TD, {"threads": threads})) for threads in (1, 3))
    for learner in (one, three):
        learner.update()
        learner.close()
    assert np.array_equal(one.collector.rollout.action, three.collector.rollout.action)
    assert torch.allclose(one.network.dense, three.network.dense, atol=1e-4)


@pytest.mark.parametrize(
    "config",
    [
        TD,
        TD | {"opponent": "random", "threads": 2},
        TD | {"td": TD["td"] | {"sharing": 1, "value_weight": 10}, "threads": 2},
        AFTERSTATES | {"opponent": "easy"},
        TINY | {"ppo": TINY["ppo"] | {"critic": "state"}},
    ],
    ids=["td", "td-opponent", "td-sharing", "ppo-opponent", "ppo-critic"],
)
def test_an_interrupted_run_resumes_as_if_unbroken(config, tmp_path):
    unbroken, resumed = (
        train(tmp_path / "unbroken", config=config),
        interrupted(tmp_path / "broken", config, 3),
    )
    assert resumed.checkpoint.read_bytes() == unbroken.checkpoint.read_bytes()
    assert curves(resumed.folder)["losses/value_loss"] == curves(unbroken.folder)["losses/value_loss"]


@pytest.mark.parametrize("learner", ["td", "ppo"])
def test_a_few_seconds_of_training_beat_random(learner, tmp_path):
    size = {"num_envs": 256, "rollout": 32, "minibatch": 256, "learning_rate": 0.004}
    overrides = {"learner": learner, "steps": 250_000, learner: size, "evaluation.every": 0}
    overrides |= {"rounds": 6, "td": size | {"lengths": []}, "pool": {"share": 0}, "checkpoint_every": 10**6}
    run = train(
        tmp_path,
        overrides | {"evaluation.final_opponents": ["random"], "evaluation.final_matches": 200},
        config=TD,
    )
    assert run.pairs[0].win_rate_low > 0.7


def test_a_run_starts_from_a_checkpoints_weights_and_resumes_without_that_file(tmp_path):
    first = train(tmp_path / "first", config=TD)
    frozen = {"start": str(first.checkpoint), "seed": 1, "td.learning_rate": 0, "td.final_learning_rate": 0}
    assert weights(train(tmp_path / "second", frozen, config=TD).folder) == weights(first.folder)
    first.checkpoint.unlink()
    assert train(tmp_path / "second", frozen | {"steps": 9 * UPDATE}, True, TD).steps == 9 * UPDATE


def test_a_run_is_not_resumed_against_an_opponent_whose_weights_have_changed(tmp_path):
    path = tmp_path / "opponent.safetensors"
    hanafuda_agents.save(small_network(0), path)
    train(tmp_path / "run", {"opponent": str(path)}, config=TD)
    hanafuda_agents.save(small_network(1), path)
    with pytest.raises(HanafudaError, match=r"weights of the opponent, .* have changed"):
        train(tmp_path / "run", {"opponent": str(path)}, True, TD)


def test_a_run_against_the_champion_of_the_first_release_goes_on_against_that(tmp_path):
    shutil.unpack_archive(DATA / "run-v1-against-champion.zip", tmp_path)
    assert train(tmp_path / "run", {"steps": 33}, True, tmp_path / "run").steps == 64
    assert train(tmp_path / "run", {"steps": 65}, True, tmp_path / "run").steps == 96


def test_setting_a_key_that_the_learner_does_not_read_gets_a_notice():
    with pytest.warns(HanafudaNotice, match=r"ppo\.clip changes nothing"):
        load_config(TD, {"PPO.clip": 0.1})


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"network.kind": "tables"}, 'td learner needs network.kind = "afterstates"'),
        ({"learning_rate": 1}, "Did you mean 'td.learning_rate'"),
        ({"network.kind": "mlp", "observation_version": 1}, "version 1 needs network.kind"),
        ({"reward": "points"}, 'needs reward = "win"'),
        ({"device": "cuda"}, "computes on the CPU"),
        ({"td.lengths": [6, 0]}, "td.lengths.1: should be greater than or equal to 1"),
        ({"td.temperature": 0}, "td.temperature: "),
        ({"start": "easy"}, "start: 'easy' has no weights"),
        ({"start": "missing.safetensors"}, "start: There is no checkpoint"),
        ({"start": "champion"}, "network.width = 192"),
        ({"opponent": "eazy"}, "opponent: Unknown agent 'eazy'"),
    ],
)
def test_what_cannot_work_is_refused_before_a_folder_is_made(tmp_path, overrides, message):
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", overrides, config=TD)
    assert not (tmp_path / "run").exists()
