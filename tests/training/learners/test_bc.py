import codecs
import re

import numpy as np
import pytest

import hanafuda_agents
from hanafuda_agents.analysis.agreement import Agreement
from hanafuda_agents.tournament.rows import Pair
from hanafuda_env import Game, HanafudaError, read_records
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.bc_dataset import read_datasets
from hanafuda_training.run.result import Results
from hanafuda_training.sweeps.plans import Cell
from hanafuda_training.sweeps.summaries import Sweep, means_of
from tests.support import play
from tests.training.support import AFTERSTATES, TD, TINY, curves, interrupted, train, weights


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "matches.jsonl"
    hanafuda_agents.arena(["easy", "random"], rounds=2, matches=300, workers=1, record=path)
    return path


@pytest.fixture
def config(records):
    section = {"records": str(records), "agents": "Easy", "minibatch": 8}
    return TINY | {"learner": "bc", "bc": section}


def datasets(config, overrides=None):
    loaded = load_config(config, overrides)
    return read_datasets(loaded.setup(), loaded.bc)


def test_a_clone_makes_the_recorded_agents_moves_in_matches_that_it_did_not_see(config, tmp_path):
    untrained = train(tmp_path / "a", {"bc.learning_rate": 0, "bc.final_learning_rate": 0}, config=config)
    run = train(
        tmp_path / "b", {"steps": 30_000, "bc.minibatch": 128, "bc.learning_rate": 0.01}, config=config
    )
    assert run.held_out["plays"].low > max(0.55, untrained.held_out["plays"].high)
    before, after = (curves(one.folder)["held_out/policy_loss"][-1][1] for one in (untrained, run))
    assert after < before / 2


def test_a_network_with_memory_is_shown_each_decisions_own_history(config, tmp_path):
    loaded = load_config(config)
    _, held_out, matches = read_datasets(loaded.setup(), loaded.bc, with_histories=True)
    true = {game.states.tobytes(): game.histories() for game in matches[0].replay_in_place()}
    assert np.array_equal(held_out.histories[2], true[held_out.states[2].tobytes()][0])
    assert train(tmp_path, {"network.kind": "gru", "steps": 1}, config=config).held_out["plays"].decisions


def test_a_sweep_of_clones_reports_their_unseen_moves():
    pair, cell = Pair("learner", "easy", 4, 0.5, 0.1, 0.9, 0), Cell(values={})
    runs = [
        Results(1, [pair], {"plays": Agreement(hits, 8, 0, 1), "picks": Agreement(1, 2, 0, 1)})
        for hits in (4, 6)
    ]
    assert re.search(r"unseen moves(.|\n)* 60\.0%", repr(Sweep(None, means_of(cell, runs), [])))


def test_no_deal_is_both_learnt_and_held_out(config):
    learnt, unseen, matches = datasets(config)
    assert len(matches) == 30
    assert {deck.tobytes() for deck in learnt.states["deck"]}.isdisjoint(map(bytes, unseen.states["deck"]))
    assert datasets(config, {"seed": 5})[2] == matches
    assert datasets(config, {"bc.held_out": 0})[2] == []


def test_the_dataset_is_the_named_agents_choices_with_its_result(config, records):
    expected = []
    for record in read_records(records):
        seat = record.info["agents"].index("easy")
        result = np.sign(record.scores[seat] - record.scores[1 - seat])
        for action, game in zip(record.actions, record.replay(), strict=False):
            expected += [(action, result)] * (game.player == seat and len(game.legal_actions()) > 1)
    learnt = datasets(config, {"bc.held_out": 0})[0]
    assert list(zip(learnt.actions, learnt.results, strict=True)) == expected


def test_an_unfinished_match_teaches_moves_but_no_result(config, tmp_path):
    game = Game(seed=1)
    play(game, game.legal_actions()[0]).record().save(tmp_path / "short.jsonl")
    overrides = {"bc.records": tmp_path / "short.jsonl", "bc.agents": []}
    run = train(tmp_path / "run", overrides, config=config)
    assert {loss for _, loss in curves(run.folder)["losses/value_loss"]} == {0}
    assert run.held_out == {}


def test_records_from_a_windows_editor_teach_the_same(config, records, tmp_path):
    (tmp_path / "saved.jsonl").write_bytes(codecs.BOM_UTF8 + records.read_bytes().replace(b"\n", b"\r\n\r\n"))
    saved = datasets(config, {"bc.records": [tmp_path / "saved.jsonl"]})[0]
    assert saved.actions.tolist() == datasets(config)[0].actions.tolist()


def test_an_interrupted_run_resumes_as_if_unbroken_unless_the_records_have_changed(config, records, tmp_path):
    own = tmp_path / "own.jsonl"
    own.write_bytes(b"".join(records.read_bytes().splitlines(True)[:20]))
    config["bc"]["records"] = str(own)
    unbroken = train(tmp_path / "unbroken", config=config)
    assert (
        interrupted(tmp_path / "broken", config, 3).checkpoint.read_bytes()
        == unbroken.checkpoint.read_bytes()
    )
    own.write_bytes(records.read_bytes())
    with pytest.raises(HanafudaError, match="have changed"):
        train(tmp_path / "broken", resume=True, config=config)


@pytest.mark.parametrize("learner", ["ppo", "mmd", "dmc"])
def test_a_clone_is_a_start_for_the_others(config, tmp_path, learner):
    clone = train(tmp_path / "clone", {"bc.held_out": 0}, config=config)
    frozen = {"num_envs": 16, "rollout": 16, "learning_rate": 0, "final_learning_rate": 0}
    after = train(tmp_path / "after", {"learner": learner, learner: frozen, "start": clone.folder})
    assert weights(after.folder) == weights(clone.folder)


def test_td_lets_a_clones_preferences_fade(config, tmp_path):
    clone = train(tmp_path / "clone", {"bc.held_out": 0}, config=config | {"network": AFTERSTATES["network"]})
    after = train(tmp_path / "after", {"start": clone.folder, "td.learning_rate": 0.02}, config=TD)
    before, now = (
        np.abs(hanafuda_agents.load(run.folder).network.last_layer()[:, -1]).max() for run in (clone, after)
    )
    assert now < before / 100


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"bc.records": []}, "needs match records"),
        ({"bc.records": "absent.jsonl"}, "Cannot read absent.jsonl"),
        ({"bc.agents": "eazy"}, "Did you mean 'easy'"),
        ({"rules": "japan"}, "match 1 was played under classic rules"),
        ({"opponent": "easy"}, "plays no matches"),
    ],
)
def test_what_cannot_work_is_refused_before_a_folder_is_made(config, tmp_path, overrides, message):
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", overrides, config=config)
    assert not (tmp_path / "run").exists()
