import dataclasses
import random
from pathlib import Path

import pytest

import hanafuda_agents
from hanafuda_agents import Agent, load
from hanafuda_agents.loading import read_value
from hanafuda_env import Game, HanafudaError
from tests.agents.support import Lowest, small_network
from tests.support import set_deal

MINE = """
class Mine(Agent):
    def __init__(self, place=0):
        self.place = place
    def choose(self, view):
        return view.legal_actions()[self.place]
def factory():
    return Mine(-1)
made = Mine(1)
number = 3
"""


def choices(agent):
    game = Game(seed=0, deals=[set_deal()])
    return [agent.act(game) for _ in range(20)]


@pytest.mark.parametrize("name", ["easy", "EASY", " Easy ", "easy,"])
def test_a_bots_name_may_have_any_letter_case(name):
    assert load(name).name == "easy"


def test_options_follow_commas_and_keywords_win():
    assert load("Hard, Simulations = 1_000").simulations == 1000
    assert load("hard,simulations=10", simulations=20).simulations == 20
    assert choices(load("random,Seed=4")) == choices(load("random", seed=4))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        ("1e-3", 0.001),
        (".5", 0.5),
        ("True", True),
        ("japan", "japan"),
        ('"3"', "3"),
        ('["easy", "hard,simulations=5"]', ["easy", "hard,simulations=5"]),
        ("[easy, hard]", ["easy", "hard"]),
        ("[hard,simulations=5]", "[hard,simulations=5]"),
        ("1\nother = 2", "1\nother = 2"),
    ],
)
def test_a_typed_value_is_read_as_it_was_meant(text, value):
    assert read_value(text) == value


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nightmar", "Did you mean 'nightmare'"),
        ("", "Unknown agent"),
        ("hard,simulation=5", "Did you mean 'simulations'"),
        ("hard,5", "key=value"),
        ("hard,simulations=0", "simulations must be a whole number"),
        ("hard,simulations=many", "simulations must be a whole number"),
        ("easy,seed=-1", "seed must be"),
        ("runs/none.safetensors", "no checkpoint at"),
        ("bots/mine.py:Mine", "folder.module:attribute"),
        (Path("easy"), "no checkpoint at"),
        ("absent:Mine", "Cannot import absent"),
        ("broken:Mine", r"ZeroDivisionError.*broken\.py, line 2"),
        ("mine:Mien", "Unknown name in mine"),
        ("mine:number", "is not a hanafuda_agents.Agent"),
        ("mine:Mine,colour=1", "Cannot make the agent mine:Mine.*colour"),
        ("mine:made,place=1", "takes no options"),
        (None, "is not a hanafuda_agents.Agent"),
    ],
)
def test_a_bad_agent_gets_a_message_that_names_the_cause(write_module, source, message):
    write_module("mine", MINE)
    write_module("broken", "1 / 0")
    with pytest.raises(HanafudaError, match=message):
        load(source)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("mine:Mine", 0),
        ("mine.py:Mine", 0),
        ("mine:Mine , place=2", 2),
        ("mine:factory", -1),
        ("mine:made", 1),
    ],
)
def test_a_class_factory_or_agent_is_found_in_the_working_directory(write_module, name, place):
    write_module("mine", MINE)
    assert load(name).place == place


@pytest.mark.parametrize("name", ["easy", "mine:Mine", "a,b=1"])
def test_an_existing_file_wins(write_module, name):
    write_module("mine", MINE)
    hanafuda_agents.save(small_network(), name)
    assert load(f"{name},greedy=true").greedy


def test_a_path_may_name_a_run_folder_or_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    hanafuda_agents.save(small_network(), tmp_path / "run" / "latest.safetensors")
    for source in (tmp_path / "run", "~/run", Path("~/run")):
        assert load(source).name == str(tmp_path / "run" / "latest.safetensors")


class WithoutSuper(Agent):
    def __init__(self):
        self.name = "mine"

    def choose(self, view):
        return self.rng.choice(view.legal_actions())


class WithOwnGenerator(WithoutSuper):
    def __init__(self):
        self.rng = random.Random()


@dataclasses.dataclass(frozen=True)
class Frozen(Agent):
    choose = WithoutSuper.choose


class WithHelper(Agent):
    def __init__(self):
        self.helper = load("random")
        self.helper.owner = self

    def choose(self, view):
        return self.helper.choose(view)


@pytest.mark.parametrize("agent", [WithoutSuper, WithOwnGenerator, Frozen, WithHelper])
def test_the_seed_reaches_a_users_agent_however_it_is_built(agent):
    assert choices(load(agent, seed=1)) == choices(load(agent, seed=1)) != choices(load(agent, seed=2))


def test_an_agent_that_is_already_made_is_returned_as_it_is():
    agent = Lowest()
    assert load(agent) is agent
