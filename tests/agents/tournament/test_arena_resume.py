import json
import shutil

import pytest

import hanafuda_env
from hanafuda_agents import arena, save
from hanafuda_env import Game, HanafudaError
from hanafuda_env.support.files import exclusive
from tests.agents.support import Lowest, small_network
from tests.support import DATA, play_out

SETTINGS = {"agents": ["easy", "random", Lowest], "rounds": 1, "matches": 34, "workers": 1}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "arena.jsonl"


def refusal(path, **changes):
    before = path.read_bytes()
    with pytest.raises(HanafudaError) as caught:
        arena(**SETTINGS | {"record": path, "resume": True} | changes)
    assert path.read_bytes() == before
    assert not list(path.parent.glob("*.tmp"))
    return str(caught.value)


def test_a_record_cut_anywhere_resumes_to_the_same_result_and_file(path):
    settings = SETTINGS | {"record": path, "rules": hanafuda_env.rules("koikoi", "japan", double_from=5)}
    unbroken = arena(**settings)
    whole = path.read_bytes()
    ends = [place + 1 for place, byte in enumerate(whole) if byte == ord("\n")]
    near_ends = [ends[line] + shift for line in (0, 31, 33, -1) for shift in (-2, -1, 0, 1)]
    for length in [0, 1, 15, len(whole) // 2, *near_ends]:
        path.write_bytes(whole[:length])
        resumed = arena(**settings, resume=True)
        assert resumed.pairs == unbroken.pairs
        assert path.read_bytes() == whole


def test_a_record_whose_keys_were_sorted_resumes(path):
    unbroken = arena(**SETTINGS, record=path)
    lines = path.read_text().splitlines()[:40]
    path.write_text("".join(json.dumps(json.loads(line), sort_keys=True) + "\r\n" for line in lines))
    assert arena(**SETTINGS, record=path, resume=True).pairs == unbroken.pairs


@pytest.mark.parametrize("table", [{}, {"game": "blumenkoenig"}, {"game": "blumenkoenig", "mixed": True}])
def test_an_extended_arena_has_the_result_and_the_file_of_one_run(path, table):
    settings, unbroken = SETTINGS | table | {"agents": ["random", "easy"] + ["random"] * (not table)}, {}
    for name, steps in {"one run": [110], "extended": [5, 100, 110]}.items():
        for matches in steps:
            found = arena(**settings | {"matches": matches}, record=path.with_name(name), resume=True)
        unbroken[name] = found.pairs, found.reversed_pairs, path.with_name(name).read_bytes()
    assert unbroken["extended"] == unbroken["one run"]


def test_an_extension_that_is_cut_anywhere_loses_no_match_and_goes_on(path, monkeypatch):
    longer = SETTINGS | {"matches": 66, "record": path, "resume": True}
    arena(**SETTINGS, record=path)
    short = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("hanafuda_agents.tournament.journal.Journal.finish", lambda journal: None)
        pairs = arena(**longer).pairs
    appended = path.read_bytes()
    assert appended.startswith(short)
    arena(**longer | {"record": path.with_name("one run")})
    for length in range(len(short), len(appended) + 1, (len(appended) - len(short)) // 5):
        path.write_bytes(appended[:length])
        assert arena(**longer).pairs == pairs
        assert path.read_bytes() == path.with_name("one run").read_bytes()


def test_a_released_record_can_be_extended(path):
    settings = {"rounds": 2, "matches": 40, "seed": 1, "workers": 1}
    shutil.copy(DATA / "arena-v1.jsonl", path)
    extended = arena(["easy", "random"], **settings, record=path, resume=True)
    assert extended.pairs == arena(["easy", "random"], **settings).pairs


def test_a_record_of_one_way_gains_the_other_and_keeps_to_its_kind_of_table(path):
    settings = SETTINGS | {"game": "blumenkoenig", "matches": 6}
    arena(**settings, one_way=True, record=path)
    both = arena(**settings, record=path, resume=True)
    assert both.reversed_pairs == arena(**settings).reversed_pairs
    assert "more matches" in refusal(path, **settings, one_way=True)
    assert "mixed was False" in refusal(path, **settings, mixed=True)


def test_a_record_that_lost_a_line_is_refused(path):
    arena(**SETTINGS, record=path)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[1:]))
    assert "match was 1, and is now 0" in refusal(path)


def test_recorded_matches_are_not_played_again(path, monkeypatch):
    unbroken = arena(**SETTINGS, record=path)
    monkeypatch.delattr(Lowest, "choose")
    assert arena(**SETTINGS, record=path, resume=True).pairs == unbroken.pairs


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"resume": False}, "Add --resume"),
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"matches": 2}, "matches was 34"),
        ({"matches": 32}, "can only grow"),
        ({"rounds": 2}, "rounds was 1"),
        ({"rules": "japan"}, "rules differ"),
        ({"agents": ["random", "easy", Lowest]}, "entrants was"),
        ({"agents": ["easy", "random"]}, "entrants was"),
    ],
)
def test_other_settings_are_refused_and_lose_nothing(path, changes, message):
    arena(**SETTINGS, record=path)
    assert message in refusal(path, **changes)


def test_a_checkpoint_that_was_trained_further_is_another_agent(path):
    checkpoint = path.with_name("agent.safetensors")
    save(small_network(0), checkpoint)
    arena(**SETTINGS | {"agents": [checkpoint, "easy"], "record": path})
    save(small_network(1), checkpoint)
    assert "entrants was" in refusal(path, agents=[checkpoint, "easy"])


@pytest.mark.parametrize(
    "content",
    [
        b"notes",
        b"notes\n",
        b"\xff\x00\x80",
        b'{"format": "A4"}',
        b'{"format":2,"game":',
        b'{"format":1,"game":"go"}',
    ],
)
def test_a_foreign_file_is_refused_and_loses_nothing(path, content):
    path.write_bytes(content)
    assert path.name in refusal(path)


def test_matches_that_the_arena_did_not_play_are_refused_and_kept(path):
    record = play_out(Game(rounds=1, seed=0)).record()
    arena(**SETTINGS, record=path)
    record.save(path, append=True)
    assert "did not write" in refusal(path)
    record.save(path)
    assert "did not write" in refusal(path)


def test_a_record_is_not_written_by_two_arenas_at_once(path):
    arena(**SETTINGS, record=path)
    with exclusive(path):
        assert "another process" in refusal(path)


def test_resuming_makes_no_second_copy_of_the_record(path, monkeypatch):
    arena(**SETTINGS, record=path)
    whole, inode = path.read_bytes(), path.stat().st_ino
    path.write_bytes(whole[: len(whole) // 2])
    monkeypatch.delattr("hanafuda_agents.tournament.journal.replacing")
    arena(**SETTINGS, record=path, resume=True)
    assert (path.read_bytes(), path.stat().st_ino) == (whole, inode)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_that_an_editor_saved_resumes_to_the_same_file(path, encoding):
    arena(**SETTINGS, record=path)
    whole = path.read_bytes()
    path.write_text("\n".join(whole.decode().splitlines()[:40]), encoding, newline="\r\n")
    arena(**SETTINGS, record=path, resume=True)
    assert path.read_bytes() == whole


def test_the_draft_of_a_killed_arena_is_removed_and_another_files_is_not(path):
    own, other = (path.with_name(f".{name}.0123abcd.tmp") for name in (path.name, "other.jsonl"))
    own.touch()
    other.touch()
    arena(**SETTINGS, record=path, resume=True)
    assert (own.exists(), other.exists()) == (False, True)
