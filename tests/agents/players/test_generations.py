import shutil

import pytest

from hanafuda_agents import arena, load, save
from hanafuda_agents.players.champion import Champion
from hanafuda_agents.players.network import NetworkAgent
from hanafuda_env import Game, HanafudaError, read_records
from tests.agents.support import small_network
from tests.support import DATA

RELEASED = DATA / "arena-v1-champions.jsonl"  # by b7d90cb: champion against master, 4 matches of 2 rounds


def test_the_first_generation_plays_as_it_was_released(tmp_path):
    agents = [load("champion", generation=1), load("master", generation=1)]
    arena(agents, rounds=2, matches=4, workers=1, record=tmp_path / "now.jsonl")
    now, released = (
        [one.actions for one in read_records(path)] for path in (tmp_path / "now.jsonl", RELEASED)
    )
    assert now == released


def test_a_record_that_the_first_generation_began_goes_on_with_it(tmp_path):
    record = shutil.copy(RELEASED, tmp_path)
    results = arena(["champion", "master"], rounds=2, matches=4, workers=1, record=record, resume=True)
    assert [one.options for one in results.agents] == [
        {"greedy": False, "generation": 1},
        {"simulations": 1000, "generation": 1},
    ]


def test_a_record_of_the_newest_generation_refuses_the_first(tmp_path):
    settings = {"rounds": 1, "matches": 2, "workers": 1, "record": tmp_path / "record.jsonl"}
    arena(["champion", "easy"], **settings)
    assert arena(["champion", "easy"], **settings, resume=True).agents[0].options["generation"] == 2
    with pytest.raises(HanafudaError, match=r"Cannot resume .* entrants"):
        arena([load("champion", generation=1), "easy"], **settings, resume=True)


@pytest.mark.parametrize("name", ["champion", "master", "champion,search=true"])
def test_each_generation_has_its_own_weights_and_is_named_in_results(name):
    first, newest = load(name, generation=1), load(name)
    for agent in first, newest:
        agent.prepare_for_setup(Game().setup)
    assert first.weights_fingerprint() != newest.weights_fingerprint()
    assert [one.reported_options()["generation"] for one in (first, newest)] == [1, 2]


def test_a_checkpoints_search_has_a_generation_too(tmp_path):
    save(small_network(), path := tmp_path / "mine.safetensors")
    first, newest = load(path, search=True, generation=1), load(path, search=True)
    assert first.reported_options() == {"generation": 1, "simulations": 1000}
    assert newest.reported_options() == {"generation": 2, "simulations": 500}
    with pytest.raises(HanafudaError, match="generation"):
        load(path, generation=1)


@pytest.mark.parametrize("base", [Champion, NetworkAgent])
def test_a_subclass_that_judges_for_itself_is_not_replaced_by_its_weights(base):
    class Contrary(base):
        def logits_and_values(self, *arguments):
            logits, values = super().logits_and_values(*arguments)
            return logits, -values

    given = () if base is Champion else (Champion().network, False, 1, None)
    assert base(*given).compiled_form() is not None
    assert Contrary(*given).compiled_form() is None


def test_a_master_that_goes_back_takes_the_first_budget_unless_it_was_given_one():
    usual, given, changed = load("master"), load("master,simulations=500"), load("master")
    changed.simulations = 40
    for agent in usual, given, changed:
        agent.go_back_to_first_generation()
    assert [one.simulations for one in (usual, given, changed)] == [1000, 500, 40]
    assert usual.weights_fingerprint() == load("master,generation=1").weights_fingerprint()


@pytest.mark.parametrize("name", ["champion,generation=3", "master,generation=0", "master,generation=new"])
def test_an_unknown_generation_is_refused(name):
    with pytest.raises(HanafudaError, match="generation must be a whole number from 1 to 2"):
        load(name)
