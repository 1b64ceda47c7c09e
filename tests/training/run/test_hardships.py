"""Runs on a shared machine, with too little disk or memory, or with ruinous settings."""

import contextlib
import os
import signal
from pathlib import Path
from unittest import mock

import pytest
import torch

from hanafuda_env import HanafudaError, HanafudaNotice
from hanafuda_env.support import files
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.base import make_learner
from hanafuda_training.run import loop
from hanafuda_training.run.signals import stop_requests
from tests.training.support import AFTERSTATES, DMC, MMD, TD, TINY, UPDATE, saved_steps, train

CONFIGS = {"ppo": TINY, "mmd": MMD, "dmc": DMC, "td": TD}


@contextlib.contextmanager
def limited(name, size):
    resource = pytest.importorskip("resource")
    kind = getattr(resource, name)
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


def test_runs_that_start_together_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def overtaken(*given):
        monkeypatch.setattr(loop, "make_learner", make_learner)
        assert train(None, {"steps": 1}).folder == Path("runs/run")
        return make_learner(*given)

    monkeypatch.setattr(loop, "make_learner", overtaken)
    assert train(None, {"steps": 1, "seed": 1}).folder == Path("runs/run-2")


def test_a_repeated_sigterm_still_waits_for_the_save():
    with stop_requests() as received:
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
    assert len(received) == 2


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(
    ("size", "updates", "file"), [(10, 1, "config"), (4096, 20, "events"), (4096, 1, "resume")]
)
def test_a_full_disk_is_one_error_that_names_the_file_and_the_run_can_go_on(tmp_path, size, updates, file):
    train(tmp_path, {"steps": 1})
    overrides = {"steps": (1 + updates) * UPDATE, "checkpoint_every": 10**6, "evaluation.every": 0}
    with pytest.raises(HanafudaError, match=f"Cannot write .*{file}"), limited("RLIMIT_FSIZE", size):
        train(tmp_path, overrides, resume=True)
    assert train(tmp_path, {"steps": 2 * UPDATE}, resume=True).steps == 2 * UPDATE


def test_training_goes_on_while_a_reader_keeps_the_checkpoint_from_being_replaced(tmp_path, monkeypatch):
    replace = os.replace

    def as_on_windows(draft, target):
        if Path(target).name == "latest.safetensors" and saved_steps(tmp_path) == 4 * UPDATE:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(files, "_READER_WAITS", [0])
    with pytest.warns(HanafudaNotice, match="may have it open"):
        assert train(tmp_path).steps == 8 * UPDATE


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="it needs Linux's limit on memory")
@pytest.mark.parametrize("learner", CONFIGS)
def test_a_rollout_that_does_not_fit_is_refused_with_its_size(learner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_learner(load_config(CONFIGS[learner])).close()  # all that must be loaded first
    used = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGESIZE")
    with (
        pytest.raises(HanafudaError, match=r"100,000 x 40 decisions needs [1-9]\.\d GiB"),
        limited("RLIMIT_AS", used + 2**29),
    ):
        train(None, {learner: {"num_envs": 100_000, "rollout": 40}}, config=CONFIGS[learner])
    assert not Path("runs").exists()


def test_memory_that_runs_out_in_an_update_is_one_error(tmp_path):
    with (
        mock.patch.object(loop.Learner, "update", lambda _: torch.empty(2**60, dtype=torch.uint8)),
        pytest.raises(HanafudaError, match=f"not enough memory for another {2**60} bytes"),
    ):
        train(tmp_path)


@pytest.mark.parametrize(
    "config",
    [*CONFIGS.values(), AFTERSTATES, TINY | {"network": {"kind": "mlp", "width": 16}}],
    ids=[*CONFIGS, "afterstates", "mlp"],
)
def test_weights_that_are_finite_but_huge_are_called_divergence(config):
    with contextlib.closing(make_learner(load_config(config))) as learner:
        for weights in learner.network.parameters():
            weights.data.mul_(1e20)
        with pytest.raises(HanafudaError, match="Training diverged"):
            learner.update()


def test_logits_that_sink_below_the_masks_are_called_divergence(tmp_path):
    overrides = {"ppo.learning_rate": 1, "network": {"layers": 8, "width": 128}, "steps": 100 * UPDATE}
    with pytest.raises(HanafudaError, match="Training diverged"):
        train(tmp_path, overrides)


def test_a_clusters_worker_chooses_its_own_precision(monkeypatch):
    def precisions(setting):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
        with contextlib.closing(make_learner(load_config(TINY, {"precision": setting}))) as learner:
            monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
            actors = learner.collector.actors
            actors.decide = lambda matches, observation, *_: observation.dtype
            return learner.precision, actors.act(learner.matches, None, None)

    assert precisions("auto") == (torch.bfloat16, torch.float32)
    assert precisions("bfloat16") == (torch.bfloat16, torch.bfloat16)
