"""The arena's CSV and its picture."""

import csv
import json
from pathlib import Path

import pytest

import hanafuda_agents

ARENA = "arena easy random --rounds 1 --matches 8 --workers 1"


def rows(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def named(*names):
    agents = [hanafuda_agents.load("random") for _ in names]
    for agent, name in zip(agents, names, strict=True):
        agent.name = name
    return hanafuda_agents.arena(agents, rounds=1, matches=8, workers=1)


def test_the_csv_holds_the_pairs_of_the_json(hanafuda):
    status, out, _ = hanafuda(f"{ARENA} --json --csv new/pairs.csv --plot table.SVG")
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
    status, out, err = hanafuda(f"{ARENA} --record kept {flags}")
    assert (status, out) == (1, "")
    assert message in err
    assert not Path("kept").exists()
