import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError, read_records
from tests.support import DATA, every_setup_and_toy, play_out, positions, snapshot


@pytest.fixture
def path(tmp_path):
    return tmp_path / "matches.jsonl"


@pytest.fixture
def line(path):
    play_out(Game(rounds=2, seed=1)).record().save(path)
    return path.read_text()


@every_setup_and_toy
def test_a_saved_record_replays_every_position_without_the_seed(setup, path):
    game = Game(**setup, seed=0)
    seen = [snapshot(one) for one in positions(game)]
    record = dataclasses.replace(game.record(), seed=None).with_info(agents=["花", "b"])
    record.save(path)
    assert list(read_records(path)) == [record]
    replayed = list(next(read_records(path)).replay())
    assert list(map(snapshot, replayed)) == seen
    assert replayed[-1].events(0) == game.events(0)


@every_setup_and_toy
def test_an_unfinished_match_goes_on_from_its_record(setup, path):
    game = next(game for step, game in enumerate(positions(Game(**setup, seed=2**64 - 1))) if step == 30)
    game.record().save(path)
    assert play_out(next(read_records(path)).final()).record() == play_out(game).record()


def test_a_record_carries_house_rules_and_set_deals_with_it(path):
    deals = Game(seed=9).record().deals
    game = play_out(Game(rules=DATA / "rules-v1.toml", deals=deals, seed=0))
    game.record().save(path)
    assert snapshot(next(read_records(path)).final()) == snapshot(game)


def test_saving_replaces_a_file_unless_it_appends(path):
    records = [Game(seed=seed).record() for seed in range(3)]
    records[0].save(path, append=True)
    records[1].save(path)
    records[2].save(path, append=True)
    assert list(read_records(path)) == records[1:]
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_save_leaves_the_file_as_it_was(path, line):
    with pytest.raises(HanafudaError, match="plain JSON"):
        Game().record().with_info(when=object()).save(path)
    assert path.read_text() == line


def test_a_stored_file_of_format_1_keeps_opening():
    records = list(read_records(DATA / "record-v1.jsonl"))
    assert [(one.rules.name, one.final().scores, one.is_over) for one in records] == [
        ("classic", (28, 0), True),
        ("custom", (0, 7), True),
        ("japan", (25, 35), False),
    ]
    assert records[0].info == {"agents": ["random", "random"]}


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig") * 2,
        lambda text: (text * 2).encode("utf-16"),
        lambda text: (text * 2).replace("\n", "\r\n").encode(),
        lambda text: f"\n{text}\n \n{text.strip()}".encode(),
        lambda text: (text.upper().replace("TRUE", "true").replace("FALSE", "false") * 2).encode(),
    ],
    ids=["joined with BOMs", "UTF-16", "CRLF", "blank lines", "capitals"],
)
def test_records_read_the_same_however_an_editor_saved_them(path, line, encode):
    final = next(read_records(path)).final()
    path.write_bytes(encode(line))
    assert [snapshot(record.final()) for record in read_records(path)] == [snapshot(final)] * 2
    final.record().save(path, append=True)
    assert [snapshot(record.final()) for record in read_records(path)] == [snapshot(final)] * 3


def test_the_matches_before_a_cut_are_read_and_the_cut_line_is_named(path, line):
    for length in (1, 40, len(line) // 2, len(line) - 2):
        path.write_text(line + line[:length])
        records = read_records(path)
        assert next(records).is_over
        with pytest.raises(HanafudaError, match=r"matches\.jsonl, line 2 is cut off"):
            next(records)


def first_deal(**changes):
    return lambda data: {"deals": [data["deals"][0] | changes, *data["deals"][1:]]}


TAMPERINGS = [
    (lambda data: {"format": 2, "novelty": 1}, "format version 2.*Upgrade"),
    (lambda data: {"format": None}, "no valid format version"),
    (lambda data: {"game": "poker"}, "Unknown game 'poker'"),
    (lambda data: {"players": 3}, "for 2 players"),
    (lambda data: {"rounds": 1}, "more deals than"),
    (lambda data: {"seed": -1}, "seed"),
    (lambda data: {"scores": [99, 0]}, r"states the scores \[99, 0\]"),
    (lambda data: {"scores": [0]}, "scores needs 2 numbers"),
    (lambda data: {"actions": data["actions"][:-1]}, "its actions lead to"),
    (lambda data: {"actions": [*data["actions"], 0]}, "the match is over"),
    (lambda data: {"actions": [49]}, r"breaks the rules at actions\[0\]"),
    (lambda data: {"actions": [2**70]}, r"breaks the rules at actions\[0\]"),
    (lambda data: {"actions": [1.5]}, "actions.0: should be a valid integer"),
    (lambda data: {"deals": data["deals"][:1]}, "lacks the deal"),
    (lambda data: {"deals": []}, "deals"),
    (first_deal(stock=[]), "Each card must be dealt once"),
    (first_deal(dealer=7), "dealer must be"),
    (lambda data: first_deal(dealer=1 - data["deals"][0]["dealer"])(data), "chance outcomes do not fit"),
    (lambda data: {"chance": data["chance"] * 50}, "chance outcomes do not fit"),
    (lambda data: {"chance": [48, 48]}, "chance outcomes do not fit"),
    (lambda data: {"chance": [-1]}, "chance.0"),
    (lambda data: {"rules": {}}, "it is missing"),
    (lambda data: {"rules": data["rules"] | {"koikoi_bonus": -1}}, "koikoi_bonus"),
]


@pytest.mark.parametrize(("tamper", "message"), TAMPERINGS, ids=[message for _, message in TAMPERINGS])
def test_a_tampered_record_gets_one_message_that_names_the_cause(path, line, tamper, message):
    data = json.loads(line)
    path.write_text(json.dumps(data | tamper(data)))
    with pytest.raises(HanafudaError, match=message) as error:
        next(read_records(path)).final()
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("chance", [(2**70,), (None,), (1.5, 2), (-1,)], ids=str)
def test_chance_outcomes_put_into_a_record_from_python_are_checked(chance):
    with pytest.raises(HanafudaError, match="chance outcome must be"):
        dataclasses.replace(Game(seed=0).record(), chance=chance).final()


@pytest.mark.parametrize("content", [b"[]", b"{}", b"rounds = 6", b"\x89PNG\xff", b"[" * 100_000], ids=len)
def test_a_file_of_another_kind_is_named(path, content):
    path.write_bytes(content)
    with pytest.raises(HanafudaError, match=r"matches\.jsonl.*(not a match record|not UTF-8)"):
        next(read_records(path))


def test_a_path_that_cannot_be_read_or_written_is_named(path):
    with pytest.raises(HanafudaError, match=r"Cannot read .*matches\.jsonl"):
        next(read_records(path))
    with pytest.raises(HanafudaError, match="not a regular file"):
        Game().record().save(path.parent)


def test_matches_appended_at_the_same_time_are_all_kept(tmp_path):
    path = tmp_path / "shared.jsonl"
    records = [Game(seed=seed).record() for seed in range(30)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda record: record.save(path, append=True), records))
    assert sorted(record.seed for record in read_records(path)) == list(range(30))


@pytest.mark.parametrize("text", ['{"format":1,"game":"koi', "my thesis\n\n"])
def test_nothing_is_appended_where_it_could_not_be_read(tmp_path, text):
    path = tmp_path / "other.jsonl"
    path.write_text(text)
    with pytest.raises(HanafudaError, match="not a match record"):
        Game().record().save(path, append=True)
    assert path.read_text() == text


def test_nothing_is_appended_behind_a_cut_off_match(path, line):
    path.write_text(line + line[:-2])
    with pytest.raises(HanafudaError, match="line 2 is cut off"):
        Game().record().save(path, append=True)
    assert path.read_text() == line + line[:-2]


@pytest.mark.parametrize("note", ["", "long" * 20_000], ids=["short", "long"])
def test_appending_does_not_write_the_file_anew(path, note):
    record = Game(seed=0).record().with_info(note=note)
    record.save(path)
    with path.open("rb") as same_file:
        for _ in range(2):
            record.save(path, append=True)
        assert len(same_file.readlines()) == 3
    assert list(read_records(path)) == [record] * 3


def test_an_append_that_fills_the_disk_leaves_the_file_as_it_was(path, line):
    resource = pytest.importorskip("resource")
    record, limits = Game(seed=0).record(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(line) + 100, limits[1]))
    try:
        with pytest.raises(HanafudaError, match=r"Cannot write .*matches\.jsonl"):
            record.save(path, append=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == line


@pytest.mark.parametrize("preset", ["classic", "japan"])
def test_stored_rules_give_the_same_rules_in_any_order_of_keys(preset):
    rules = hanafuda_env.rules(
        "koikoi", preset, yaku={"hanami": False, "birds": {"cards": [4, 12], "points": 2}}
    )
    stored = json.loads(json.dumps(rules.to_dict(), sort_keys=True))
    assert hanafuda_env.rules("koikoi", stored) == rules
