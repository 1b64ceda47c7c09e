import json
import weakref
from pathlib import Path

import pytest

from hanafuda_app.records import importing
from hanafuda_env import read_records
from tests.env.data.koikoi_ai_writer import SAMPLE, sample

OUT = Path("out.jsonl")


@pytest.fixture(autouse=True)
def _folder(write_module):
    Path("games").mkdir()
    for name in ("10.json", "9.JSON"):
        Path("games", name).write_bytes(SAMPLE.read_bytes())


def sources():
    return [record.info["source"] for record in read_records(OUT)]


def test_files_and_folders_go_in_in_order_and_give_the_same_bytes_again(hanafuda):
    expected = (0, "Imported 3 matches into out.jsonl.\n", "")
    assert hanafuda("import games/10.json games --out out.jsonl") == expected
    assert sources() == ["10.json", "9.JSON", "10.json"]
    hanafuda("import games/10.json games --out again.jsonl")
    assert Path("again.jsonl").read_bytes() == OUT.read_bytes()
    assert "easy won the match" in hanafuda("replay out.jsonl --match 3")[1]


def test_each_bad_source_is_named_and_the_others_still_go_in(hanafuda):
    match = sample()
    match["record"]["round2"]["turn3"]["playerInTurn"] = 2
    Path("games/1.json").write_text(json.dumps(match))
    Path("empty").mkdir()
    status, out, errors = hanafuda("import empty games absent.json --out out.jsonl")
    assert (status, sources()) == (1, ["9.JSON", "10.json"])
    assert "Left out: 3" in out
    assert errors.splitlines() == [
        "Error: The folder empty holds no .json file.",
        "Error: games/1.json: round 2, turn 3: playerInTurn is 2, but the rules give 1.",
        "Error: Cannot read absent.json: No such file or directory.",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("games --out out.jsonl", "exists. Add --force"),
        ("absent.json --out out.jsonl --force", "No match could be imported"),
        ("games --out games/10.json --force", "one of the files to import"),
        ("games --out games", "not a regular file"),
        ("games --out out.jsonl/below", "Cannot write"),
    ],
)
def test_no_file_is_destroyed_unasked(hanafuda, line, message):
    OUT.write_text("my thesis")
    status, _, errors = hanafuda(f"import {line}")
    assert status == 1 and message in errors
    assert (OUT.read_text(), Path("games/10.json").read_bytes()) == ("my thesis", SAMPLE.read_bytes())


def test_force_replaces_the_file_only_once_the_import_is_whole(hanafuda, monkeypatch):
    OUT.write_text("old")
    import_match = importing.import_match

    def interrupted(path):
        if path.name == "10.json":
            raise KeyboardInterrupt
        return import_match(path)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "import_match", interrupted)
        assert hanafuda("import games --out out.jsonl --force")[0] == 130
    assert (OUT.read_text(), list(Path().glob(".*"))) == ("old", [])
    assert hanafuda("import games --out out.jsonl --force")[0] == 0
    assert len(sources()) == 2


def test_names_stay_text_and_a_made_up_deal_is_shown_as_such(hanafuda):
    match = sample() | {"result": {"isOver": False}}
    match["info"] |= {"player1Name": "[red]花\x1b[2J", "player2Name": None}
    del match["record"]["round3"]
    Path("left.json").write_text(json.dumps(match))
    _, out, errors = hanafuda("import left.json '[b]\x1b[2J.json' --out '\x1b[1m.jsonl'")
    assert r"1 match (1 unfinished) into \x1b[1m.jsonl" in out and r"[b]\x1b[2J.json" in errors
    assert next(read_records("\x1b[1m.jsonl")).info["agents"] == ["[red]花\x1b[2J", "Player 2"]
    screen = hanafuda("replay '\x1b[1m.jsonl'")[1]
    assert r"[red]花\x1b[2J" in screen and "Its deal is made up." in screen


def test_matches_are_written_as_they_are_read_and_not_kept(hanafuda, monkeypatch):
    import_match, records, held, written = importing.import_match, [], [], []

    def watched(path):
        held.append(sum(record() is not None for record in records))
        written.append(next(Path().glob(".out.jsonl*")).stat().st_size)
        records.append(weakref.ref(record := import_match(path)))
        return record

    monkeypatch.setattr(importing, "import_match", watched)
    assert hanafuda(f"import {'games ' * 10} --out out.jsonl")[0] == 0
    assert max(held) <= 1
    assert written[-1] > OUT.stat().st_size / 2
