import json

import pytest

import hanafuda_agents
from hanafuda_app.commands.common.set_option import read_settings
from hanafuda_app.commands.sweep import read_grid
from hanafuda_env import Game, HanafudaError, read_records
from hanafuda_env.core.setup import make_setup
from hanafuda_training.config.loading import load_config
from hanafuda_training.sweeps.plans import make_plan


def test_a_whole_float_is_a_whole_number_in_a_config_rules_a_grid_and_an_agents_option(tmp_path):
    (tmp_path / "a.toml").write_text("format = 1.0\nsteps = 1e6\n[rules]\ndouble_from = 7.0\nrounds = 3.0")
    config = load_config(tmp_path / "a.toml", read_settings(["ppo.num_envs=1e3"]))
    rules = config.setup().rules
    assert (
        repr([config.steps, config.ppo.num_envs, rules.double_from, rules.rounds]) == "[1000000, 1000, 7, 3]"
    )
    assert make_plan([{}], read_grid(["steps=1e6,5"]), 1, {}).cells[0].label == "steps=1000000"
    assert repr(hanafuda_agents.load("hard,simulations=1e3,seed=1e2").simulations) == "1000"
    assert make_setup("koikoi", {"rounds": 2.0}, None, None).rounds == 2


@pytest.mark.parametrize("text", ["1.5", "true", "inf", "nan", "1e17"])
def test_what_is_not_surely_a_whole_number_is_refused(text):
    for key in ("seed", "rules.double_from"):
        with pytest.raises(HanafudaError, match=key.removeprefix("rules.")):
            load_config({}, read_settings([f"{key}={text}"]))
    with pytest.raises(HanafudaError, match="simulations"):
        hanafuda_agents.load(f"hard,simulations={text}")


def test_a_records_action_is_never_a_float(tmp_path):
    game, path = Game(seed=0), tmp_path / "a.jsonl"
    game.step(game.legal_actions()[0])
    game.record().save(path)
    stored = json.loads(path.read_text())
    path.write_text(json.dumps(stored | {"actions": [float(stored["actions"][0])]}) + "\n")
    with pytest.raises(HanafudaError, match="actions"):
        list(read_records(path))
