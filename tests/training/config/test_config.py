import subprocess
import sys

import pytest
import torch

import hanafuda_env
from hanafuda_agents.networks.devices import find_device
from hanafuda_app.commands.common.set_option import read_settings
from hanafuda_env import HanafudaError
from hanafuda_training.config.loading import bundled_configs, load_config
from tests.agents.support import environment
from tests.training.support import TINY, train

TEXT = 'steps = 5\nreward = "points"\n\n[ppo]\nnum_envs = 4\n'
HOUSE = hanafuda_env.rules("koikoi", "japan", double_from=5)


def test_every_bundled_config_is_valid():
    assert "quick" in bundled_configs()
    for name, path in bundled_configs().items():
        assert load_config(name.upper()) == load_config(path)


@pytest.mark.parametrize("rules", ["japan", HOUSE], ids=["preset", "custom"])
def test_the_resolved_config_of_a_run_reloads_equal(tmp_path, rules):
    overrides = {"rules": rules, "steps": 1}
    train(tmp_path, overrides)
    assert load_config(tmp_path) == load_config(TINY, overrides)
    assert load_config(tmp_path).setup().rules == hanafuda_env.Game(rules=rules).rules


def test_a_rules_file_is_found_from_the_configs_folder_and_written_out(tmp_path):
    (tmp_path / "house.toml").write_text('preset = "japan"\ndouble_from = 5\n')
    (tmp_path / "run.toml").write_text('rules = "house.toml"\n')
    config = load_config(tmp_path / "run.toml")
    changed = load_config(tmp_path / "run.toml", {"rules.koikoi_bonus": 2})
    (tmp_path / "house.toml").unlink()
    assert config.setup().rules == HOUSE
    assert changed.setup().rules == hanafuda_env.rules("koikoi", "japan", double_from=5, koikoi_bonus=2)


@pytest.mark.parametrize("rules", ["japan", {"preset": "japan"}, hanafuda_env.rules("koikoi", "japan")])
def test_overriding_one_rule_keeps_the_others(rules):
    assert load_config({"rules": rules}, {"rules.double_from": 5}).setup().rules == HOUSE


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.upper().encode(),
        TEXT.replace("_", "-").encode(),
    ],
    ids=["bom", "utf-16", "crlf", "capitals", "dashes"],
)
def test_a_config_reads_alike_however_it_was_saved(tmp_path, content):
    (tmp_path / "run.toml").write_bytes(content)
    expected = load_config({"steps": 5, "reward": "points", "ppo": {"num_envs": 4}})
    assert load_config(tmp_path / "run.toml") == expected


@pytest.mark.parametrize(
    ("setting", "key", "value"),
    [
        ("steps=1_000", "steps", 1000),
        (" PPO.Learning-Rate = 3e-4 ", "ppo.learning_rate", 3e-4),
        ("ppo.clip=.125", "ppo.clip", 0.125),
        ("ppo.clip=1", "ppo.clip", 1.0),
        ("ppo={clip=0.125}", "ppo.clip", 0.125),
        ("rules=Japan", "rules", "japan"),
        ('network.kind="mlp"', "network.kind", "mlp"),
        ('evaluation.opponents=["hard,simulations=30"]', "evaluation.opponents", ("hard,simulations=30",)),
        ("evaluation.opponents=[easy,hard]", "evaluation.opponents", ("easy", "hard")),
        ("evaluation.opponents=easy", "evaluation.opponents", ("easy",)),
        ("evaluation.opponents=[]", "evaluation.opponents", ()),
    ],
)
def test_a_setting_changes_its_key_and_no_other(setting, key, value):
    assert load_config(TINY, read_settings([setting])).flat() == load_config(TINY).flat() | {key: value}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"stpes": 1}, "Did you mean 'steps'"),
        ({"ppo.learning_rat": 1}, "Did you mean 'learning_rate'"),
        ({"learning_rate": 1}, "Did you mean 'ppo.learning_rate'"),
        ({"rules.double_form": 1}, "Did you mean 'double_from'"),
        ({"rules": "clasic"}, "Did you mean 'classic'"),
        ({"steps": 0}, "steps: should be greater than or equal to 1, not 0"),
        ({"steps": True}, "steps: should be a valid integer"),
        ({"ppo.gamma": 1.5}, "ppo.gamma: should be less than or equal to 1"),
        ({"ppo.clip": float("nan")}, "ppo.clip: "),
        ({"ppo.num_envs": 100_000, "ppo.rollout": 10_000}, "num_envs times rollout"),
        ({"ppo": 3}, "ppo: should be a table"),
        ({"network.width": 0}, "network.width: "),
        ({"device": "gpu"}, "device: should be 'cpu', 'cuda', 'mps' or 'auto'"),
        ({"players": 3}, "for 2 players"),
        ({"observation_version": 99}, "observation version"),
        ({"format": 99}, "Upgrade hanafuda"),
        ({"evaluation.final_opponents": ["eazy"]}, "Did you mean 'easy'"),
    ],
)
def test_a_bad_key_or_value_is_refused_before_a_folder_is_made(tmp_path, overrides, message):
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", overrides)
    assert not (tmp_path / "run").exists()


def test_without_a_gpu_cuda_is_refused_and_auto_is_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(HanafudaError, match="no CUDA device"):
        train(tmp_path / "run", {"device": "cuda"})
    assert not (tmp_path / "run").exists()
    assert find_device("auto") == "cpu"


def test_a_config_is_checked_without_importing_torch():
    code = "from hanafuda_training.config.loading import load_config; load_config('td')"
    code += "; import sys; print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
