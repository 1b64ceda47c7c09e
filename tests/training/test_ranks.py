"""Several ranks learn what one does. Most of these tests run them as threads, over Gloo on loopback."""

import contextlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import safetensors.torch
import tomli_w
import torch

from hanafuda_env import HanafudaError
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.base import make_learner
from hanafuda_training.ranks import RankLost, Ranks
from hanafuda_training.run.folder import RunFolder
from hanafuda_training.run.followers import follow
from hanafuda_training.run.loop import train_to_end
from tests.agents.support import environment
from tests.training.support import AFTERSTATES, DMC, MMD, TINY, UPDATE, curves, saved_steps, train

SHORT = {"steps": 3 * UPDATE, "precision": "float32", "evaluation": {"every": 0, "final_opponents": []}}
FRAGILE = """
import os
class Hooks:
    def __init__(self, network):
        pass
    def after_update(self, rollout, progress):
        if progress > 0.6 and os.environ["RANK"] == "1" and os.environ["TORCHELASTIC_RESTART_COUNT"] == "0":
            os._exit(9)
"""


@pytest.fixture(autouse=True)
def _learners_are_made_one_at_a_time(monkeypatch):
    """Threads share torch's generator, from which the first weights come."""
    lock = threading.Lock()

    def make(*arguments):
        with lock:
            return make_learner(*arguments)

    for module in ("loop", "followers"):
        monkeypatch.setattr(f"hanafuda_training.run.{module}.make_learner", make)


def on_ranks(size, out, config, resume=False):
    store = torch.distributed.HashStore()
    with ThreadPoolExecutor(size) as threads:
        followers = [
            threads.submit(lambda rank=rank: follow(Ranks(store, rank, size, "127.0.0.1")))
            for rank in range(1, size)
        ]
        with contextlib.closing(Ranks(store, 0, size, "127.0.0.1")) as ranks:
            run = train_to_end(load_config(config), RunFolder(out), resume, False, None, ranks)
    assert not any(follower.result() for follower in followers)
    return run


def assert_same_weights(*folders):
    weights = (safetensors.torch.load_file(folder / "latest.safetensors") for folder in folders)
    torch.testing.assert_close(*weights, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    "config",
    [
        TINY | {"ppo": TINY["ppo"] | {"critic": "state"}},
        TINY | {"ppo": {"num_envs": 4, "rollout": 8, "minibatch": 2}, "network": {"kind": "mlp", "width": 4}},
        AFTERSTATES,
        MMD,
        DMC,
    ],
    ids=["ppo", "a rank without rows", "afterstates", "mmd", "dmc"],
)
def test_three_ranks_learn_what_one_does(tmp_path, config, monkeypatch):
    monkeypatch.setattr("hanafuda_training.learners.base.SOLVE_EVERY", UPDATE)
    config = config | SHORT | ({"steps": 32} if config["ppo"]["minibatch"] == 2 else {})
    alone, together = train(tmp_path / "one", config=config), on_ranks(3, tmp_path / "three", config)
    assert alone.steps == together.steps
    assert_same_weights(alone.folder, together.folder)
    assert curves(alone.folder).keys() == curves(together.folder).keys()


def test_a_run_resumes_on_any_number_of_ranks(tmp_path):
    constant = TINY | SHORT | {"ppo": TINY["ppo"] | {"final_learning_rate": 2e-3, "sharpening": 0}}
    constant["ppo"] |= {"entropy": 0.01, "final_entropy": 0.01}
    for updates, size in enumerate((2, 1, 3), start=1):
        on_ranks(size, tmp_path / "broken", constant | {"steps": updates * UPDATE}, resume=updates > 1)
    assert_same_weights(tmp_path / "broken", train(tmp_path / "whole", config=constant).folder)


class FailsOnFollower:
    def __init__(self, network):
        pass

    def after_update(self, rollout, progress):
        if progress > 0.6 and threading.current_thread() is not threading.main_thread():
            raise RuntimeError("no idea")


def test_a_followers_fault_is_named_by_rank_0_and_the_snapshot_stays(tmp_path):
    with pytest.raises(HanafudaError, match=r"after_update raised RuntimeError: no idea.* --resume"):
        on_ranks(2, tmp_path, TINY | SHORT | {"hooks": f"{__name__}:FailsOnFollower"})
    assert saved_steps(tmp_path) == 2 * UPDATE


def test_a_rank_that_vanishes_is_an_error_and_not_a_wait():
    store = torch.distributed.HashStore()
    with ThreadPoolExecutor(1) as threads:
        threads.submit(lambda: Ranks(store, 1, 2, "127.0.0.1").close())
        with pytest.raises(RankLost):
            Ranks(store, 0, 2, "127.0.0.1").exchange("anybody there?")


@pytest.mark.skipif(sys.platform != "linux", reason="it names Linux's loopback interface")
def test_torchrun_goes_on_after_a_rank_is_killed(tmp_path, write_module):
    write_module("fragile", FRAGILE)
    Path("tiny.toml").write_text(tomli_w.dumps(TINY | SHORT | {"hooks": "fragile:Hooks"}))
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--max-restarts=1"]
    command += [
        "--standalone",
        "--local-addr=127.0.0.1",
        "-m",
        "hanafuda_app",
        "train",
        "tiny.toml",
        "--out=run",
    ]
    variables = environment() | {"GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False, timeout=300)
    assert done.returncode == 0, done.stderr
    assert f"Resuming at {2 * UPDATE} of {3 * UPDATE} decisions on 2 ranks" in done.stderr
    assert done.stdout.count("Trained for") == 1
    assert [step for step, _ in curves(tmp_path / "run")["charts/SPS"]] == [UPDATE, 2 * UPDATE, 3 * UPDATE]
    assert_same_weights(tmp_path / "run", train(tmp_path / "alone", config=TINY | SHORT).folder)
