import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import scipy.stats
import tomli_w

import hanafuda_training
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.tournament.rows import Pair
from hanafuda_app.commands.sweep import read_grid
from hanafuda_env import HanafudaError, HanafudaNotice
from hanafuda_training.config.loading import load_config
from hanafuda_training.sweeps.head_to_head import TrainedCell, _opponents
from hanafuda_training.sweeps.plans import Cell, make_plan, read_plan
from hanafuda_training.sweeps.runners import Job
from hanafuda_training.sweeps.summaries import over_seeds
from hanafuda_training.sweeps.sweep import _run_jobs, plan_sweep
from tests.agents.support import environment
from tests.support import DATA
from tests.training.support import TINY, UPDATE, contents, saved_steps, train, weights

FAULTY = """
import os, time
class Learner:
    def __init__(self, network, fault=""):
        self.fault = fault
    def update(self, rollout, progress):
        print("noise")
        if self.fault == "crash":
            os._exit(9)
        if self.fault == "slow" and progress and not os.path.exists("go"):
            with open("pid", "w") as file:
                print(os.getpid(), file=file)
            open("begun", "w").close()
            time.sleep(1)
"""
OWN = TINY | {"learner": "faulty:Learner", "custom": {"num_envs": 16, "rollout": 16}}


def sweep(*given, **named):
    return hanafuda_training.sweep(*given, **named, progress=False)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return sweep(TINY, tmp_path_factory.mktemp("sweep"), seeds=2)


def test_a_sweeps_runs_are_ordinary_runs_and_its_mean_is_theirs(done, tmp_path):
    alone = [train(tmp_path / str(seed), {"seed": seed}) for seed in range(2)]
    assert weights(done.folder / "all/seed-1") == weights(alone[1].folder)
    (mean,) = done.means
    assert (mean.seeds, mean.matches, mean.steps) == (2, 8, 8 * UPDATE)
    assert mean.win_rate == np.mean([run.pairs[0].win_rate for run in alone])
    with (done.folder / "summary.csv").open(newline="") as file:
        assert [float(row["win_rate"]) for row in csv.DictReader(file)] == [mean.win_rate]
    assert (done.folder / "summary.png").read_bytes().startswith(b"\x89PNG")


def test_runs_that_a_scheduler_trained_from_a_plan_make_the_sweep(tmp_path):
    folders = plan_sweep(TINY, tmp_path, {"steps": UPDATE}, False, {"ppo.clip": [0.1, 0.2]}, 1)
    hanafuda_training.train(folders[0], folders[0], resume=True, progress=False)
    assert plan_sweep(tmp_path, None, {}, True, {}, None) == folders[1:]
    hanafuda_training.train(folders[1], folders[1], resume=True, progress=False)
    trained = [contents(folder) for folder in folders]
    found = hanafuda_training.sweep(tmp_path, resume=True, workers=1, progress=False)
    assert len(found.means) == 2 and [contents(folder) for folder in folders] == trained
    with pytest.raises(HanafudaError, match=r"clip=70.*should be less"):
        plan_sweep(TINY, tmp_path / "other", {}, False, {"ppo.clip": [0.1, 70]}, 1)


def test_the_interval_is_students_over_the_seeds():
    def pairs(*rates):
        return [Pair("a", "b", 100, rate, rate - 0.02, rate + 0.01, 0) for rate in rates]

    students = scipy.stats.ttest_1samp([0.5, 0.56, 0.52], 0).confidence_interval()
    assert over_seeds(pairs(0.5, 0.56, 0.52))[1:] == pytest.approx(tuple(students))
    assert over_seeds(pairs(0.5, 0.5, 0.5, 0.5)) == pytest.approx((0.5, 0.49, 0.505))
    assert over_seeds(pairs(0.5)) == (0.5, None, None)


def test_a_finished_sweep_is_neither_overwritten_nor_run_again_nor_mixed_with_another(done):
    before = {path: path.stat().st_mtime_ns for path in done.folder.glob("*/*/*")}
    with pytest.raises(HanafudaError, match="Add --resume"):
        sweep(TINY, done.folder)
    for changes, message in [
        ({"overrides": {"ppo.clip": 0.1}}, r"ppo\.clip was 0\.2"),
        ({"overrides": {"steps": 1}}, "steps was 2048"),
        ({"overrides": {"steps": 10**6}}, "steps was 2048"),
        ({"grid": {"rounds": [1, 2]}}, "no longer has the cell all"),
        ({"seeds": 1}, "seeds was 2"),
    ]:
        with pytest.raises(HanafudaError, match=f"{message}.* hanafuda sweep .* --resume"):
            sweep(TINY, done.folder, resume=True, **changes)
    assert sweep(done.folder, resume=True).means == done.means
    assert {path: path.stat().st_mtime_ns for path in done.folder.glob("*/*/*")} == before


def test_a_stored_sweep_gives_its_summary_again_and_its_runs_resume(tmp_path):
    shutil.unpack_archive(DATA / "sweep-v1.zip", tmp_path)
    stored = json.loads((tmp_path / "summary.json").read_text())
    for mean, before in zip(sweep(tmp_path, resume=True).to_dict()["means"], stored["means"], strict=True):
        assert {key: mean[key] for key in before} == before
    for run in tmp_path.glob("*/seed-0"):
        assert hanafuda_training.train(run, overrides={"steps": 33}, resume=True, progress=False).steps == 64


def stored_sweep(folder, seeds=1):
    """Further seeds are copies. In the odd ones, the second cell has the first's network."""
    shutil.unpack_archive(DATA / "sweep-v1.zip", folder)
    first, second = (folder / cell.folder for cell in read_plan(folder).cells)
    for seed in range(1, seeds):
        shutil.copytree(first / "seed-0", first / f"seed-{seed}")
        shutil.copytree((first if seed % 2 else second) / "seed-0", second / f"seed-{seed}")
    return sweep(folder, resume=True, seeds=seeds)


def test_cells_meet_run_by_run_and_the_difference_varies_with_the_seeds(tmp_path):
    found = stored_sweep(tmp_path, seeds=3)
    (row,), meetings = found.head_to_head, json.loads((tmp_path / "meetings.json").read_text())["meetings"]
    pairs = [Pair(**one) for one in meetings.values()]
    assert (row.a, row.b, row.seeds) == (*(cell.label for cell in read_plan(tmp_path).cells), len(pairs))
    assert (row.win_rate, row.win_rate_low, row.win_rate_high) == over_seeds(pairs)
    assert [row.difference, row.difference_low, row.difference_high] == pytest.approx(
        [rate - (1 - rate) for rate in over_seeds(pairs)]
    )
    assert f"{row.difference_low:+.1%} to {row.difference_high:+.1%}" in repr(found)
    with (tmp_path / "head_to_head.csv").open(newline="") as file:
        assert [float(one["difference_low"]) for one in csv.DictReader(file)] == [row.difference_low]


def test_stored_meetings_are_played_again_only_if_a_checkpoint_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr("hanafuda_agents.arena", mock.Mock(side_effect=HanafudaError("It played.")))
    shutil.copy(DATA / "meetings-v1.json", tmp_path / "meetings.json")
    (stored,) = json.loads((tmp_path / "meetings.json").read_text())["meetings"].values()
    (row,) = stored_sweep(tmp_path).head_to_head
    assert (row.win_rate, row.difference_low) == (stored["win_rate"], None)
    shutil.copy(*tmp_path.glob("*/seed-0/latest.safetensors"))
    changed = sweep(tmp_path, resume=True)
    assert changed.means and not changed.head_to_head and "It played." in changed.failures[0].error
    (tmp_path / "meetings.json").write_text("{")
    with pytest.raises(HanafudaError, match="damaged"):
        sweep(tmp_path, resume=True)


def test_only_cells_of_one_table_meet_and_many_meet_only_the_first():
    def meetings(*rounds):
        cells = [TrainedCell(str(n), load_config(TINY | {"rounds": one}), {}) for n, one in enumerate(rounds)]
        return [a.label + b.label for a, b in _opponents(cells)]

    assert meetings(1, 2, 1, 1, 2, 3) == ["02", "03", "23", "14"]
    assert meetings(*[1] * 9) == [f"0{n}" for n in range(1, 9)]


def test_a_run_that_fails_is_reported_and_the_others_finish(write_module):
    write_module("faulty", FAULTY)
    with pytest.warns(HanafudaNotice, match="threads=0 cannot run"):
        found = sweep(OWN, grid={"custom.options.fault": ["crash", "=1+1"], "threads": [1, 0]}, seeds=1)
    assert [mean.values for mean in found.means] == [{"custom.options.fault": "=1+1", "threads": 1}]
    assert [(one.seed, one.error[:16]) for one in found.failures][1:] == [
        (None, "config: threads:"),
        (0, "Its process died"),
    ]
    assert ",'=1+1," in (found.folder / "summary.csv").read_text()
    assert "Failed: custom.options.fault=crash, threads=1, seed 0." in repr(found)


def test_a_killed_sweeps_run_saves_and_the_sweep_goes_on_from_there(write_module):
    write_module("faulty", FAULTY)
    table = {"seeds": 1, "grid": {"custom": {"options": {"fault": ["slow"]}}}}
    Path("own.toml").write_text(tomli_w.dumps(OWN | {"sweep": table, "checkpoint_every": 10**6}))
    command = [sys.executable, "-m", "hanafuda_app", "sweep", "own.toml", "--json"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE) as first:
        while not Path("begun").exists() and first.poll() is None:
            time.sleep(0.05)
        first.send_signal(signal.SIGKILL)
        assert b"Traceback" not in first.stderr.read()
    run = Path("runs/sweep-own/custom.options.fault=slow/seed-0")
    for _ in range(600):
        time.sleep(0.1 * (not (run / "latest.safetensors").exists()))
    assert 0 < saved_steps(run) < 8 * UPDATE
    Path("go").touch()
    resumed = subprocess.run([*command, "--resume"], env=environment(), capture_output=True, check=True)
    assert json.loads(resumed.stdout)["means"][0]["steps"] == 8 * UPDATE


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGTERM")
def test_sigterm_to_a_sweep_and_its_run_ends_the_sweep_once_the_run_has_saved(write_module):
    write_module("faulty", FAULTY)
    Path("own.toml").write_text(tomli_w.dumps(OWN | {"checkpoint_every": 10**6}))
    command = [sys.executable, "-m", "hanafuda_app", "sweep", "own.toml", "--seeds=1"]
    command += ["--set", "custom.options.fault=slow"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        while not Path("begun").exists() and process.poll() is None:
            time.sleep(0.05)
        os.kill(int(Path("pid").read_text()), signal.SIGTERM)
        process.terminate()
        assert process.wait() == 130
        assert 0 < saved_steps(Path("runs/sweep-own/all/seed-0")) < 8 * UPDATE
        errors = process.stderr.read()
    assert "--resume" in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    ("gpus", "device", "asked"),
    [(2, "cuda", (1, 1)), (2, "auto", (1, 1)), (0, "auto", (2, 0)), (2, "cpu", (2, 0))],
)
def test_a_cluster_reserves_a_gpu_for_each_run_that_uses_one(tmp_path, gpus, device, asked):
    ray, requests = mock.Mock(), []
    ray.nodes.return_value = [
        {"Alive": True, "Resources": one} for one in ({"CPU": 8}, {"CPU": 1, "GPU": gpus})
    ]
    ray.remote().options = lambda num_cpus, num_gpus, **_: mock.Mock(
        remote=lambda *_: requests.append((num_cpus, num_gpus)) or object()
    )
    ray.wait = lambda running, timeout: (running[:1], [])
    jobs = [Job({"device": device, "threads": 2}, tmp_path / name) for name in "ab"]
    with mock.patch.object(Cluster, "_result", return_value=(None, {})):
        _run_jobs(jobs, 2, None, Cluster(ray), False)
    assert requests == [asked] * 2


def test_a_configs_own_grid_gives_way_to_the_callers_and_train_leaves_it_aside():
    config = TINY | {
        "sweep": {"Seeds": 5, "grid": {"ppo.clip": [0.1, 0.3], "rounds": [1, 3], "threads": [2]}}
    }
    plan = make_plan([config], {"PPO.Clip": np.array([0.5])}, None, {"threads": 1})
    assert plan.seeds == 5
    assert [cell.label for cell in plan.cells] == ["ppo.clip=0.5, rounds=1", "ppo.clip=0.5, rounds=3"]
    assert [cell.label for cell in make_plan(["quick", "td"], {}, 1, {}).cells] == ["quick", "td"]
    with pytest.warns(HanafudaNotice, match="is for hanafuda sweep"):
        assert load_config(config) == load_config(TINY)


def test_a_cells_folder_is_its_own_whatever_its_values():
    values = ["../..", "a/b", "a_b", "A_b", "é", "x" * 300, "x" * 301]
    names = [Cell(values={"start": value}).folder for value in values]
    assert len({name.lower() for name in names}) == len(values)
    assert Cell(values={"b": 1, "a": 2}).folder == Cell(values={"a": 2, "b": 1}).folder == "a=2+b=1"
    assert all(Path(name).name == name and len(name) < 100 for name in names)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1e-3,.5", [0.001, 0.5]),
        ("[1, 2]", [1, 2]),
        ("classic, japan", ["classic", "japan"]),
        ("7", [7]),
        ('"hard,simulations=9","easy"', ["hard,simulations=9", "easy"]),
        ("[1,3],[6]", [[1, 3], [6]]),
    ],
)
def test_a_typed_grid_is_read(text, values):
    assert read_grid([f"key={text}"]) == {"key": values}


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"grid": {"ppo.clpi": [0.1]}}, "Did you mean 'clip'"),
        ({"grid": {"ppo.clip": 0.1}}, "needs a list"),
        ({"grid": {"ppo.clip": []}}, "needs a list"),
        ({"grid": {"ppo.clip": [0.1, 0.1]}}, "twice"),
        ({"grid": {"seed": [1, 2]}}, "number of seeds"),
        ({"grid": {"rounds": range(1, 200), "steps": range(1, 200)}}, "limit of 10,000 runs"),
        ({"grid": [1]}, "A grid is a table"),
        ({"seeds": 0}, "seeds must be"),
        ({"workers": 0}, "workers must be"),
        ({"resume": True}, "no sweep to resume"),
    ],
)
def test_a_bad_sweep_is_refused_before_a_folder_is_made(tmp_path, named, message):
    with pytest.raises(HanafudaError, match=message):
        sweep(TINY, tmp_path / "sweep", **named)
    assert not (tmp_path / "sweep").exists()
