"""Files that format 1 wrote keep opening, and mean what they meant. Never rewrite them."""

import json
import shutil

import numpy as np
import pytest

import hanafuda_agents
import hanafuda_training
from hanafuda_env import read_records
from tests.support import DATA

RUN = DATA / "run-v1"


@pytest.mark.parametrize("name", ["run-v1/latest.safetensors", "checkpoint-v1-mlp.safetensors"])
def test_a_stored_checkpoint_gives_the_policy_that_it_gave(name):
    stored = json.loads((DATA / "checkpoint-v1-policies.json").read_text())[name]
    agent = hanafuda_agents.load(DATA / name)
    games = [game for game in next(read_records(DATA / "arena-v1.jsonl")).replay() if not game.is_over]
    policies = np.concatenate([agent.policy(game)[game.legal_actions()] for game in games])
    assert policies == pytest.approx(stored, abs=1e-4)


def test_a_stored_run_resumes_from_its_step_count(tmp_path):
    folder = shutil.copytree(RUN, tmp_path / "run")
    assert hanafuda_training.train(folder, resume=True, progress=False).steps == 8192
    with pytest.raises(ValueError, match="steps is 64, but 8,192 are done"):
        hanafuda_training.train(folder, overrides={"steps": 64}, resume=True)
    assert (
        hanafuda_training.train(folder, overrides={"steps": 8193}, resume=True, progress=False).steps == 8704
    )


def test_a_stored_td_run_gives_the_policy_that_it_gave_and_resumes(tmp_path):
    shutil.unpack_archive(DATA / "run-v1-td.zip", tmp_path)
    stored, agent = (
        json.loads((tmp_path / "policies.json").read_text()),
        hanafuda_agents.load(tmp_path / "run"),
    )
    games = [game for game in next(read_records(DATA / "arena-v1.jsonl")).replay() if not game.is_over]
    policies = np.concatenate([agent.policy(game)[game.legal_actions()] for game in games])
    assert policies == pytest.approx(stored, abs=1e-3)
    resumed = hanafuda_training.train(tmp_path / "run", overrides={"steps": 33}, resume=True, progress=False)
    assert resumed.steps == 64


def test_a_stored_arena_resumes_without_playing_again(tmp_path):
    record = shutil.copy(DATA / "arena-v1.jsonl", tmp_path)
    results = hanafuda_agents.arena(
        ["easy", "random"], rounds=2, matches=2, seed=1, record=record, resume=True
    )
    first, second = (one.scores for one in read_records(DATA / "arena-v1.jsonl"))
    assert results.pairs[0].margin == (first[0] - first[1] + second[1] - second[0]) / 2
    assert results.agents[0].ms_per_move is None
