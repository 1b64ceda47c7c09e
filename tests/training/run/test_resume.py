import signal
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import tomli_w

from hanafuda_env import HanafudaError
from hanafuda_training.learners.base import Learner
from tests.agents.support import ROOT, environment
from tests.training.support import TINY, UPDATE, contents, curves, saved_steps, train, weights

KILLER = """
import os, signal
class Killer(Agent):
    def choose(self, view):
        os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tmp_path_factory.mktemp("unbroken")).folder


@pytest.fixture
def during_update(monkeypatch):
    """Have something happen as the update with this number, from 0, begins."""

    def arrange(number, event):
        update = Learner.update

        def interrupted(learner):
            if learner.steps == number * UPDATE:
                monkeypatch.setattr(Learner, "update", update)
                event()
            return update(learner)

        monkeypatch.setattr(Learner, "update", interrupted)

    return arrange


def optimiser_and_pool(folder):
    tensors = safetensors.torch.load_file(folder / "resume.safetensors")
    kept = {name: one.numpy().tobytes() for name, one in tensors.items() if name.startswith(("adam", "pool"))}
    assert {name.partition("/")[0] for name in kept} == {"adam", "pool"}
    return kept


def assert_same_run(folder, unbroken):
    assert optimiser_and_pool(folder) == optimiser_and_pool(unbroken)
    assert saved_steps(folder) == saved_steps(unbroken)
    for name in ("latest.safetensors", "results.json"):
        assert (folder / name).read_bytes() == (unbroken / name).read_bytes(), name
    assert curves(folder)["losses/value_loss"] == curves(unbroken)["losses/value_loss"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_saves_and_resumes_as_if_unbroken(unbroken, tmp_path, during_update, number):
    folder, handler = tmp_path / "my run", signal.getsignal(number)
    during_update(4, lambda: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt, match=r"hanafuda train '.*my run' --resume"):
        train(folder)
    assert saved_steps(folder) == 5 * UPDATE
    assert signal.getsignal(number) == handler
    during_update(0, lambda: pytest.fail("It began anew."))
    train(None, resume=True, config=folder)
    assert_same_run(folder, unbroken)


def test_a_run_that_ends_before_its_first_checkpoint_resumes_from_the_start(
    unbroken, tmp_path, during_update
):
    during_update(1, lambda: [signal.raise_signal(signal.SIGINT) for _ in range(2)])
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path)
    assert not (tmp_path / "resume.safetensors").exists()
    train(tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGKILL")
def test_a_killed_train_script_loses_at_most_a_checkpoint_interval(unbroken, write_module):
    write_module("killer", KILLER)
    Path("tiny.toml").write_text(tomli_w.dumps(TINY))
    settings = ["--set", "evaluation.opponents=[killer:Killer]", "--set", f"evaluation.every={6 * UPDATE}"]
    command = [sys.executable, ROOT / "training" / "train.py", "tiny.toml", *settings]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr
    assert saved_steps(Path("runs/tiny")) >= 4 * UPDATE
    assert_same_run(train(None, resume=True, config="tiny.toml").folder, unbroken)


def test_a_finished_run_stays_as_it_is_unless_it_is_given_more_steps(unbroken, tmp_path):
    train(tmp_path)
    train(tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)
    assert train(tmp_path, {"steps": 9 * UPDATE}, resume=True).steps == 9 * UPDATE
    assert weights(tmp_path) != weights(unbroken)


@pytest.mark.parametrize(
    ("overrides", "resume", "message"),
    [
        ({}, False, "not empty. Add --resume"),
        ({"seed": 1}, True, "seed was 0 and is now 1"),
        ({"network.width": 8}, True, "network.width was 16"),
        ({"rules": "japan"}, True, "rules was 'classic'"),
    ],
)
def test_a_run_is_neither_overwritten_nor_resumed_with_another_config(unbroken, overrides, resume, message):
    before = contents(unbroken)
    with pytest.raises(HanafudaError, match=message):
        train(unbroken, overrides, resume)
    assert contents(unbroken) == before


@pytest.mark.parametrize("resume", [False, True])
def test_a_folder_of_other_files_is_left_alone(tmp_path, resume):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(HanafudaError, match="no run to resume" if resume else "not empty"):
        train(tmp_path, resume=resume)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_a_cut_off_or_missing_snapshot_is_refused_and_the_checkpoint_kept(tmp_path):
    train(tmp_path, {"steps": UPDATE})
    snapshot, before = tmp_path / "resume.safetensors", weights(tmp_path)
    snapshot.write_bytes(snapshot.read_bytes()[:-10])
    with pytest.raises(HanafudaError, match="cut off"):
        train(tmp_path, resume=True)
    snapshot.unlink()
    with pytest.raises(HanafudaError, match="is missing"):
        train(tmp_path, resume=True)
    assert weights(tmp_path) == before


def test_a_folder_is_not_used_by_two_runs_at_once(unbroken, tmp_path, during_update):
    refusals = []

    def second_run():
        with pytest.raises(HanafudaError) as refusal:
            train(tmp_path, resume=True)
        refusals.append(refusal)

    during_update(3, second_run)
    train(tmp_path)
    assert "another process" in str(refusals[0].value)
    assert_same_run(tmp_path, unbroken)


def test_without_out_each_run_gets_a_new_folder_and_resume_takes_the_last(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [train(None, {"steps": 1}, resume).folder for resume in (False, False, True)]
    assert folders == [Path("runs/run"), Path("runs/run-2"), Path("runs/run-2")]
