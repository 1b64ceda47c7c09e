import json
import shlex
from pathlib import Path

import pytest
import tomli_w

import hanafuda_agents
import hanafuda_env
from tests.agents.support import small_network
from tests.training.support import TINY

ARENA = "arena --rounds 1 --matches 2 --workers 1"
FAULTY = """
class Raises(Agent):
    def choose(self, view):
        raise RuntimeError("no\\nidea")
class Interrupts(Agent):
    def choose(self, view):
        raise KeyboardInterrupt
"""


@pytest.fixture(autouse=True)
def _files(write_module):
    write_module("faulty", FAULTY)
    Path("tiny.toml").write_text(tomli_w.dumps(TINY))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{ARENA} easy", "number of agents"),
        (f"{ARENA} easy hrad", "Did you mean 'hard'"),
        (f"{ARENA} easy hard,simulations=-1", "simulations must be"),
        (f"{ARENA} easy absent.safetensors", "no checkpoint at"),
        (f"{ARENA} easy cut.jsonl", "cut off"),
        (f"{ARENA} easy absent:Mine", "Cannot import absent"),
        (f"{ARENA} easy random --game koikio", "Did you mean 'koikoi'"),
        (f"{ARENA} easy random --rules jpan", "Did you mean 'japan'"),
        (f"{ARENA} easy random --rules broken.toml", "not valid TOML"),
        (f"{ARENA} easy random --players 3", "for 2 players"),
        (f"{ARENA} easy random --rounds 0", "rounds must be"),
        (f"{ARENA} easy random --seed -1", "seed must be"),
        (f"{ARENA} easy random --matches 0 --json", "matches must be"),
        (f"{ARENA} easy random --resume", "name the record"),
        (f"{ARENA} easy random --record tiny.toml", "tiny.toml exists"),
        (f"{ARENA} easy random --record tiny.toml/a", "Cannot write"),
        (f"{ARENA} easy random --record folder", "not a regular file"),
        ("train quik", "Did you mean 'quick'"),
        ("train absent.toml", "no config at"),
        ("train broken.toml", "not valid TOML"),
        ("train tiny.toml --set steps", "KEY=VALUE"),
        ("train tiny.toml --set =1", "Unknown key"),
        ("train tiny.toml --set ppo.clp=1", "Did you mean 'clip'"),
        ("train tiny.toml --set steps=many", "steps: should be a valid integer"),
        ("train tiny.toml --set evaluation.opponents=eazy", "Did you mean 'easy'"),
        ("train tiny.toml --out .", "not empty"),
        ("train tiny.toml --out tiny.toml", "Cannot use tiny.toml"),
        ("train tiny.toml --resume", "no run to resume"),
        ("play --against eazy", "Did you mean 'easy'"),
        ("play --record cut.jsonl", "left as it is"),
        ("replay absent.jsonl", "Cannot read absent.jsonl"),
        ("replay cut.jsonl", "cut off"),
        ("review absent.jsonl", "Cannot read absent.jsonl"),
        ("review cut.jsonl --json", "cut off"),
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(hanafuda, line, message):
    Path("broken.toml").write_text("steps = ")
    Path("cut.jsonl").write_text('{"format":1,"game":"koi')
    Path("folder").mkdir()
    status, out, errors = hanafuda(line)
    assert (status, out) == (1, "")
    assert errors.startswith("Error: ") and message in errors and errors.count("\n") == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [("trian", "No such command"), ("arena", "Missing argument"), ("arena a b --matches x", "--matches")],
)
def test_a_malformed_command_gets_its_usage(hanafuda, line, message):
    status, _, errors = hanafuda(line)
    assert status == 2 and "Usage:" in errors and message in errors


def test_version_is_the_packages(hanafuda):
    assert hanafuda("--version")[:2] == (0, f"hanafuda {hanafuda_env.__version__}\n")


def test_json_holds_the_table_the_version_the_options_and_the_pairs(hanafuda):
    status, out, _ = hanafuda(f"{ARENA} hard,simulations=30 random --rules japan --seed 4 --json")
    report = json.loads(out)
    table = {"game": "koikoi", "rules": "japan", "players": 2, "rounds": 1, "seed": 4}
    assert status == 0 and report.items() >= (table | {"version": hanafuda_env.__version__}).items()
    assert report["agents"][0]["options"]["simulations"] == 30
    (pair,) = report["pairs"]
    assert list(pair) == ["a", "b", "matches", "win_rate", "win_rate_low", "win_rate_high", "margin"]
    assert (pair["a"], pair["b"], pair["matches"]) == ("hard,simulations=30", "random", 2)


def test_a_notice_is_one_line_on_standard_error(hanafuda):
    hanafuda_agents.save(small_network(), "[red]agent")
    status, out, errors = hanafuda(f"{ARENA} [red]agent easy --rules japan")
    assert status == 0 and "[red]agent" in out
    assert errors == "Note: [red]agent was trained under classic rules and now plays under japan rules.\n"


def test_a_faulty_agent_is_named_and_each_fault_keeps_its_own_record(hanafuda):
    for name in ("fault-1.jsonl", "fault-2.jsonl"):
        status, _, errors = hanafuda(f"{ARENA} easy faulty:Raises")
        assert status == 1 and "Raises raised RuntimeError: no\\nidea (faulty.py, line 5)" in errors
        assert f"hanafuda replay {name}" in errors
        with pytest.raises(RuntimeError, match="idea"):
            hanafuda_agents.load("faulty:Raises").act(next(hanafuda_env.read_records(name)).final())
    assert hanafuda("replay fault-1.jsonl")[0] == 0


@pytest.mark.parametrize(
    "line",
    [
        f"{ARENA} easy faulty:Interrupts --record arena.jsonl",
        "train tiny.toml --set evaluation.final_opponents=[faulty:Interrupts]",
    ],
)
def test_an_interruption_says_how_to_go_on(hanafuda, line):
    status, _, errors = hanafuda(line)
    assert status == 130 and "Interrupted." in errors and "--resume" in errors


def test_the_commands_that_training_suggests_work(hanafuda):
    status, out, _ = hanafuda("train tiny.toml --out 'my run' --set steps=1")
    assert status == 0 and "95% interval" in out
    lines = dict(line.split(":", 1) for line in out.splitlines() if " it:" in line)
    play, compare = (shlex.split(lines[key])[1:] for key in ("Play it", "Compare it"))
    assert hanafuda(shlex.join(play))[0] == 0
    assert hanafuda(f"{ARENA} {shlex.join(compare[1:3])}")[0] == 0
