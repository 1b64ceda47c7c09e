import csv
import json
import signal
from pathlib import Path

import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.tournament import journal
from tests.agents.support import small_network

ARENA = "arena --rounds 1 --matches 2 --workers 1"
PAIR = "arena easy random --rounds 1 --matches 8 --workers 1"


def rows(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def named(*names):
    agents = [hanafuda_agents.load("random") for _ in names]
    for agent, name in zip(agents, names, strict=True):
        agent.name = name
    return hanafuda_agents.arena(agents, rounds=1, matches=8, workers=1)


def test_the_csv_holds_the_pairs_of_the_json(hanafuda):
    status, out, _ = hanafuda(f"{PAIR} --json --csv new/pairs.csv --plot table.SVG")
    (pair,), (row,) = json.loads(out)["pairs"], rows("new/pairs.csv")
    assert status == 0
    assert {key: row[key] for key in pair} == {key: str(value) for key, value in pair.items()}
    assert f"{pair['win_rate']:.1%}" in Path("table.SVG").read_text()


@pytest.mark.parametrize(
    "name", ["=1+1", "+x", "-x", "@SUM(A1)", " =x", "007", "1e5", "1/2", "TRUE", "Mar-1", "$5", "#N/A"]
)
def test_a_name_that_a_spreadsheet_would_evaluate_is_marked_as_text(tmp_path, name):
    named(name, "b").to_csv(tmp_path / "pairs.csv")
    (row,) = rows(tmp_path / "pairs.csv")
    assert (row["a"], row["b"]) == (f"'{name}", "b")
    float(row["margin"])


def test_other_names_stay_as_they_are_in_the_csv_and_the_picture(tmp_path):
    results = named('花, "x"', r"$\bad{$", "\r=x")
    results.to_csv(tmp_path / "pairs.csv")
    assert [row["b"] for row in rows(tmp_path / "pairs.csv")] == [r"$\bad{$", r"\r=x", r"\r=x"]
    assert (tmp_path / "pairs.csv").read_bytes().startswith(b"\xef\xbb\xbfa,b,")
    results.plot(tmp_path / "table.png")
    assert (tmp_path / "table.png").read_bytes().startswith(b"\x89PNG")


def test_the_picture_has_each_pair_from_both_sides_with_the_strongest_first():
    results = hanafuda_agents.arena(["random", "easy"], matches=40, workers=1)
    (axes,), (pair,) = results.plot().axes, results.pairs
    assert [label.get_text() for label in axes.get_yticklabels()] == ["easy", "random"]
    assert [text.get_text() for text in axes.texts[:2]] == [
        f"{1 - pair.win_rate:.1%}",
        f"{100 - 100 * pair.win_rate_high:.1f} to {100 - 100 * pair.win_rate_low:.1f}",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--plot table.doc", "ends in .png, .svg or .pdf"),
        ("--csv .", "not a regular file"),
        ("--csv file/pairs.csv", "Cannot write file/pairs.csv"),
        ("--csv ./kept", "a file of their own"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_before_any_match(hanafuda, flags, message):
    Path("file").touch()
    status, out, err = hanafuda(f"{PAIR} --record kept {flags}")
    assert (status, out) == (1, "")
    assert message in err
    assert not Path("kept").exists()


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
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(error_of, line, message):
    assert message in error_of(line)


def test_json_holds_the_setup_the_version_the_options_and_the_pairs(hanafuda):
    status, out, _ = hanafuda(f"{ARENA} hard,simulations=30 random --rules japan --seed 4 --json")
    report = json.loads(out)
    setup = {"game": "koikoi", "rules": "japan", "players": 2, "rounds": 1, "seed": 4}
    assert status == 0 and report.items() >= (setup | {"version": hanafuda_env.__version__}).items()
    assert report["agents"][0]["options"]["simulations"] == 30
    (pair,) = report["pairs"]
    assert list(pair) == ["a", "b", "matches", "win_rate", "win_rate_low", "win_rate_high", "margin"]
    assert (pair["a"], pair["b"], pair["matches"]) == ("hard,simulations=30", "random", 2)


def test_a_notice_is_one_line_on_standard_error(hanafuda):
    hanafuda_agents.save(small_network(), "[red]agent")
    status, out, errors = hanafuda(f"{ARENA} [red]agent easy --rules japan")
    assert status == 0 and "[red]agent" in out
    assert errors == "Note: [red]agent was trained under classic rules and now plays under japan rules.\n"


def test_a_faulty_agent_is_named_and_each_fault_keeps_its_own_record(hanafuda, inputs):
    for name in ("fault-1.jsonl", "fault-2.jsonl"):
        status, _, errors = hanafuda(f"{ARENA} easy faulty:Raises")
        assert status == 1 and "Raises raised RuntimeError: no\\nidea (faulty.py, line 5)" in errors
        assert f"hanafuda replay {name}" in errors
        with pytest.raises(RuntimeError, match="idea"):
            hanafuda_agents.load("faulty:Raises").act(next(hanafuda_env.read_records(name)).final())
    assert hanafuda("replay fault-1.jsonl")[0] == 0


def test_an_interruption_says_how_to_go_on(hanafuda, inputs):
    status, _, errors = hanafuda(f"{ARENA} easy faulty:Interrupts --record arena.jsonl")
    assert status == 130 and "Interrupted." in errors and "--resume" in errors


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])  # the second has to be written anew
def test_sigterm_while_a_record_is_read_leaves_nothing_behind(hanafuda, monkeypatch, encoding):
    line, record = "arena random random --rounds 1 --matches 32 --workers 1 --record m.jsonl", Path("m.jsonl")
    hanafuda(line)
    record.write_text(record.read_text(), encoding)
    before, read_lines = record.read_bytes(), journal.read_lines

    def terminated(path):
        if encoding == "utf-8" or list(Path().glob("*.tmp")):
            signal.raise_signal(signal.SIGTERM)
        return read_lines(path)

    monkeypatch.setattr(journal, "read_lines", terminated)
    assert hanafuda(f"{line} --resume")[0] == 130
    assert (list(Path().iterdir()), record.read_bytes()) == ([record], before)
