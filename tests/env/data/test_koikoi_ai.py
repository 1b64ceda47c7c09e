import dataclasses
import json
import re

import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.records import from_line, to_line
from hanafuda_env.data.koikoi_ai.files import MAX_CHARACTERS, MAX_NESTING, match_files
from hanafuda_env.data.koikoi_ai.matches import import_match
from tests.env.data.koikoi_ai_writer import SAMPLE, sample, written
from tests.support import at_random, never_stopping, play_out

GONE = object()
TEXT = SAMPLE.read_text()


@pytest.fixture
def read(tmp_path):
    """Import a match, or a file's bytes, under the sample's name."""

    def read(content):
        path = tmp_path / SAMPLE.name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return import_match(path)

    return read


def changed(place, value, match=None):
    match = entry = match or sample()
    *path, last = place.replace("round", "record.round", place.startswith("round")).split(".")
    for key in path:
        entry = entry[key]
    if value is GONE:
        del entry[last]
    else:
        entry[last] = value
    return match


def after(actions):
    """The sample as it would be saved after that many actions."""
    return written(list(import_match(SAMPLE).replay())[actions])


def test_the_sample_becomes_a_record_with_its_names_and_its_source():
    record = from_line(to_line(import_match(SAMPLE)).decode(), "the line")
    assert (record.rules.name, record.rounds, record.scores, record.is_over) == ("japan", 3, (31, 29), True)
    assert record.info == {"agents": ["easy", "random"], "source": SAMPLE.name}
    assert record.actions[:3] == (hanafuda_env.card("butterflies"), 39, hanafuda_env.card("maple ribbon"))
    assert written(record.final()) == sample()


@pytest.mark.parametrize("policy", [at_random, never_stopping])
@pytest.mark.parametrize("start_score", [30, 2])
def test_any_match_comes_back_as_it_was_played(read, policy, start_score):
    rules = hanafuda_env.rules("koikoi", "japan", start_score=start_score)
    for seed in range(6):
        game = play_out(Game(rules=rules, rounds=2 + seed, seed=seed), seed, policy)
        expected = dataclasses.replace(game.record(), seed=None, chance=(), dealer_drawn=False)
        assert dataclasses.replace(read(written(game)), info={}) == expected


def test_a_match_may_stop_after_any_action(read):
    for game in import_match(SAMPLE).replay():
        record = read(written(game))
        assert (record.actions, record.final().scores) == (game.record().actions, game.scores)
        assert "last_deal_made_up" not in record.info


@pytest.mark.parametrize("blank", [GONE, None], ids=["absent", "null"])
def test_the_last_turn_may_stop_at_any_key(read, blank):
    match, lengths = after(3), []
    for key in ("isKoiKoi", "collectCard2", "drawCard", "collectCard", "discardCard", "playerInTurn"):
        lengths.append(len(read(changed(f"round1.turn2.{key}", blank, match)).actions))
    assert lengths == [3, 3, 3, 2, 1, 1]


def test_a_match_may_stop_before_its_last_move_is_scored(read):
    match = changed("result", {"isOver": False})
    match["record"]["round3"]["basic"] |= dict.fromkeys(("roundWinner", "player1RoundPts", "player2RoundPts"))
    assert read(match) == import_match(SAMPLE)


def test_a_match_left_between_rounds_keeps_its_score_and_says_that_the_next_deal_is_made_up(read):
    match = changed("result", {"isOver": False}, changed("round3", GONE, changed("round2", GONE)))
    record = read(match)
    assert (record.final().round, record.scores, record.info["last_deal_made_up"]) == (1, (31, 29), True)
    assert to_line(read(match)) == to_line(record)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("round2.turn3.playerInTurn", 2, "round 2, turn 3: playerInTurn is 2, but the rules give 1."),
        ("round1.turn1.discardCard", [8, 1], "turn 1: discardCard is [8, 1] (moon), not in player 1's hand."),
        (
            "round1.turn1.collectCard",
            [],
            "round 1, turn 1: collectCard is nothing, but the rules give [6, 1]",
        ),
        ("round1.turn2.collectCard", [[10, 4], [8, 1]], "(maple plain 2) must take one of [10, 2]"),
        ("round1.turn2.collectCard", [[10, 4], [10, 2], [10, 3]], "must take one of"),
        ("round1.turn6.collectCard", [[1, 2], [1, 1]], "but the rules give nothing."),
        ("round1.turn14.collectCard2", [[8, 2], [8, 1]], "round 1, turn 14: collectCard2 is"),
        ("round1.turn3.drawCard", [8, 1], "turn 3: drawCard is [8, 1] (moon), but the pile gives [7, 3]"),
        ("round1.turn3.drawCard", GONE, "round 1, turn 3: drawCard is missing."),
        ("round1.turn3", {}, "round 1, turn 3: playerInTurn is missing or null"),
        ("round1.turn3.isKoiKoi", True, "round 1, turn 3: isKoiKoi is true, but no yaku was made"),
        ("round1.turn16.isKoiKoi", False, "round 1, turn 16: isKoiKoi is false, but no yaku was made"),
        ("round1.turn9.isKoiKoi", None, "round 1, turn 9: isKoiKoi is missing or null"),
        ("round1.turn9.isKoiKoi", False, "round 1, turn 10: The round was over before this turn."),
        ("round2.turn16.isKoiKoi", True, "round 2, turn 16: isKoiKoi is true, but a player with no card"),
        ("round2.turn16.isKoiKoi", None, "round 2, turn 16: isKoiKoi is missing or null"),
        ("round3.turn10.isKoiKoi", True, "round 3, turn 11: It is missing, though the round is not over."),
        ("round1.turn16", GONE, "round 1, turn 16: It is missing"),
        ("round1.turn5", GONE, "round 1: turn5 is missing, though a later turn is there."),
        ("round2", GONE, "record: round2 is missing, though a later round is there."),
        ("round3", GONE, "result, after round 2, turn 16: isOver is true, but the rules give false."),
        ("round3.basic.Dealer", 1, "round 3: Dealer is 1, but the rules give 2."),
        ("round1.basic.Dealer", 2, "round 1, turn 1: playerInTurn is 1, but the rules give 2."),
        ("round2.basic.roundWinner", 1, "round 2, after turn 16: roundWinner is 1, but the rules give 2."),
        ("round2.basic.roundWinner", 0, "roundWinner is 0, but the rules give 2."),
        ("round1.basic.roundWinner", 2, "roundWinner is 2, but the rules give 0."),
        ("round2.basic.player1RoundPts", 0, "player1RoundPts is 0, but the rules give -1."),
        ("round3.basic.player2RoundPts", None, "player2RoundPts is null, but the rules give -1."),
        ("round2.basic.initPile", [], "round 2: The deal is wrong. Each card must be dealt once"),
        ("result.player2EndPts", 30, "after round 3, turn 10: player2EndPts is 30, but the rules give 29."),
        ("result.gameWinner", 2, "gameWinner is 2, but the rules give 1."),
        ("result.isOver", False, "isOver is false, but the rules give true."),
        ("info.numRound", 2, "round 3: The match was over before this round."),
        ("info.numRound", 4, "isOver is true, but the rules give false."),
        ("info.player1InitPts", 20, "player1InitPts and player2InitPts differ"),
        ("info.numRound", GONE, "info.numRound: it is missing."),
        ("round1.turn4.drawCard", [13, 1], "round 1, turn 4: drawCard: a card is [month, n]"),
        ("round1.turn4.drawCard", [True, 1], "a card is [month, n]"),
        ("round1.move17", {}, "round 1: Expected the keys turn1, turn2 and so on, not 'move17'."),
        ("record", {}, "It holds no round."),
    ],
)
def test_whatever_breaks_the_rules_or_the_format_is_named_with_its_place(read, place, value, message):
    with pytest.raises(HanafudaError, match=f"{SAMPLE.name}: .*{re.escape(message)}"):
        read(changed(place, value))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("round1.turn2.drawCard", [8, 1], "the pile gives"),
        ("round1.turn2.collectCard", None, "collectCard is missing"),
        ("round1.basic.player1RoundPts", 3, "the round is not over"),
        ("result.gameWinner", 1, "the match is not over"),
        ("result.player1EndPts", 40, "the rules give 30"),
    ],
)
def test_an_unfinished_match_is_checked_as_far_as_it_goes(read, place, value, message):
    with pytest.raises(HanafudaError, match=message):
        read(changed(place, value, after(3)))


@pytest.mark.parametrize(
    ("name", "kept"), [(" Zoe\u0308 ", "Zoë"), ("花子", "花子"), ("", "Player 1"), (GONE, "Player 1")]
)
def test_a_name_is_kept_in_one_spelling(read, name, kept):
    assert read(changed("info.player1Name", name)).info["agents"] == [kept, "random"]


def test_the_dealer_may_be_named_as_the_winner_of_an_exhausted_round(read):
    assert read(changed("round1.basic.roundWinner", 1)) == import_match(SAMPLE)


@pytest.mark.parametrize("value", ["x", 1.5, [[[]]], [{}, {}], {"a": 1}, -7, 10**30, float("nan")], ids=repr)
def test_a_value_of_the_wrong_kind_is_refused_anywhere(read, value):
    match = sample()
    first = match["record"]["round1"]
    tables = {"result": match["result"], "round1.basic": first["basic"], "round1.turn1": first["turn1"]}
    places = [f"{table}.{key}" for table, entry in tables.items() for key in entry]
    for place in [*places, *tables, "info", "info.numRound", "info.player1InitPts", "record", "round1"]:
        with pytest.raises(HanafudaError, match=SAMPLE.name):
            read(changed(place, value))


SAVED = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16 big-endian": f"\ufeff{TEXT}".encode("utf-16-be"),
    "CRLF, blank lines": f"\n{json.dumps(sample(), indent=4)}\n".replace("\n", "\r\n\r\n").encode(),
    "upper-case keys": re.sub(r'"\w+":', lambda key: key[0].upper(), TEXT).encode(),
    "sorted keys": json.dumps(sample(), sort_keys=True).encode(),
    "further keys": TEXT.replace('"drawCard"', '"pairCard": [], "drawCard"').encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    assert to_line(read(SAVED[how])) == to_line(import_match(SAMPLE))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \r\n", "is empty"),
        (TEXT[:500].encode(), "cut off or is not JSON: .* at line 1, column"),
        (2 * TEXT.encode(), "holds one match, but this one goes on at line 2"),
        (b"\x89PNG\xff", "not UTF-8 or UTF-16"),
        (TEXT.encode("utf-16-le"), "byte-order mark"),
        (b"[1]", "not a KoiKoi-AI match"),
        (b'{"format": 1}', "not a KoiKoi-AI match"),
        (TEXT.replace('"turn2"', '"Turn1"').encode(), "'Turn1' is given twice"),
        (b"9" * 5000, "too many digits"),
        (b"[" * 1_000_000, "nested deeper than the limit of 20"),
        (b" " * MAX_CHARACTERS + b"{}", "limit of 2,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_named_with_the_cause(read, content, message):
    with pytest.raises(HanafudaError, match=f"{SAMPLE.name}.*{message}"):
        read(content)


def test_nesting_is_read_up_to_its_limit(read):
    inner = json.loads("[" * (MAX_NESTING - 1) + "]" * (MAX_NESTING - 1))
    assert read(changed("save", inner)).is_over
    with pytest.raises(HanafudaError, match="nested deeper"):
        read(changed("save", [inner]))


def test_a_folders_json_files_come_in_natural_order(tmp_path):
    names = ["1.json", "2.JSON", "10.json", "a.json", "a9.json", "A10.json"]
    for name in [*names, "README.md", "._1.json"]:
        (tmp_path / name).touch()
    (tmp_path / "folder.json").mkdir()
    assert [path.name for path in match_files(tmp_path)] == names
