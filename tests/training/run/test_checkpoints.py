"""The checkpoints that a run keeps, and the arena on them."""

import json

import pytest
import safetensors

import hanafuda_agents
from hanafuda_env import HanafudaError
from hanafuda_training.sweeps import runners
from tests.training.support import TINY, UPDATE, curves, interrupted, train

CONFIG = TINY | {
    "rules": "tiny",
    "rounds": 1,
    "keep_every": 3 * UPDATE,
    "ppo": TINY["ppo"] | {"learning_rate": 0.1, "final_learning_rate": 0.1},
    "evaluation": {"every": UPDATE, "opponents": ["random", "easy"], "matches": 32, "final_opponents": []},
}
STEPS = [3 * UPDATE, 6 * UPDATE, 8 * UPDATE]


def steps_of(path):
    with safetensors.safe_open(path, "np") as file:
        return json.loads(file.metadata()["hanafuda"])["info"]["steps"]


def kept(folder):
    paths = [folder / "best.safetensors", *(folder / "checkpoints").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("runs") / "mine", config=CONFIG)


def test_checkpoints_stay_at_the_interval_and_at_the_end(run):
    found = {int(path.stem): steps_of(path) for path in (run.folder / "checkpoints").iterdir()}
    assert found == {steps: steps for steps in STEPS}


def test_the_best_has_the_highest_mean_win_rate_also_after_resuming(run, tmp_path):
    charts = curves(run.folder)
    both = zip(charts["win_rate/random"], charts["win_rate/easy"], strict=True)
    best = max((one + two, steps) for (steps, one), (_, two) in both)[1]
    assert steps_of(run.folder / "best.safetensors") == best < run.steps
    assert kept(interrupted(tmp_path, CONFIG, best // UPDATE - 1).folder) == kept(run.folder)


def test_the_best_is_the_least_exploitable_where_that_is_known(tmp_path):
    train(tmp_path, {"evaluation.exploitability": True, "evaluation.opponents": []}, config=CONFIG)
    least = min(curves(tmp_path)["charts/exploitability"], key=lambda point: (point[1], -point[0]))
    assert steps_of(tmp_path / "best.safetensors") == least[0]


def test_the_arena_takes_them_in_order_and_plots_their_ratings_by_step(run):
    named = [f"{run.folder}/checkpoints/,greedy=true", "easy"]
    results = hanafuda_agents.arena(named, rules="tiny", matches=20, workers=1)
    *own, easy = results.agents
    assert [one.name for one in own] == [
        f"{run.folder / 'checkpoints' / f'{steps}.safetensors'},greedy=true" for steps in STEPS
    ]
    above, below = results.plot().axes
    curve, level = above.lines
    assert curve.get_xydata().tolist() == [[steps, one.rating] for steps, one in zip(STEPS, own, strict=True)]
    assert level.get_ydata()[0] == easy.rating
    assert "mine 768,greedy=true" in [label.get_text() for label in below.get_yticklabels()]


def test_a_run_without_them_is_told_how_to_keep_them(tmp_path):
    with pytest.raises(HanafudaError, match=r"no checkpoints in .* keep_every"):
        hanafuda_agents.arena([tmp_path / "checkpoints", "easy"])


def test_they_travel_with_a_run_from_a_cluster(run, tmp_path):
    runners._write_files(tmp_path, runners._read_files(run.folder))
    assert kept(tmp_path) == kept(run.folder)
