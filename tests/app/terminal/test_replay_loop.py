import dataclasses
import io
import re
import sys

import pytest

from hanafuda_app.records.saved_match import read_match
from hanafuda_app.terminal.replay_loop import replay_match
from hanafuda_env import Game, HanafudaError
from tests.support import STOP, every_setup, never_stopping, play, play_out, set_deal, swap_hidden

DEAL = set_deal(["moon"], ["phoenix"], ["geese", "sake cup"], stock=[35])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "matches.jsonl"


@pytest.fixture
def watch(path, monkeypatch, capsys):
    """Replay records, at a terminal if there are keys, and return the screen."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def watch(*records, keys=None, match=1, seat=None):
        for number, record in enumerate(records):
            record.save(path, append=number > 0)
        stdin = io.StringIO(keys)
        stdin.isatty = lambda: keys is not None
        monkeypatch.setattr(sys, "stdin", stdin)
        replay_match(read_match(path, match), seat)
        return capsys.readouterr().out

    return watch


@pytest.fixture
def record():
    game = play(Game(deals=[DEAL], rounds=2, seed=0), "moon", STOP)
    return play_out(game).record().with_info(agents=["Ann", "Ben"])


WORDS = {
    **{"play": " played [", "turn": " turned [", "koikoi": "called koi-koi!", "shelve": " shelved ["},
    **{
        "fetch": "The ribbon let",
        "uproot": "The boar dug",
        "bury": "The curtain put",
        "scare": "The bird scared",
    },
    **{
        "open": "The phoenix opened",
        "steal": "The butterflies brought",
        "give": "In return",
        "idle": "Its effect",
    },
    **{"shuffle": "The deer shuffled", "bridge": "[May bridge] went to"},
}
FISHING_WORDS = {
    "gostop": {
        **{kind: f"{kind.title()}! " for kind in ("bomb", "jjok", "ttadak", "sweep", "ppeok", "chongtong")},
        **{"stack": "captured a stack", "give": " gave up ", "go": "called go", "shake": " shook "},
    },
    "sakura": {"hiki": "Hiki! ", "block": "Blocked! ", "claim": "claimed what is left"},
    "hachihachi": {"teyaku": " declared ", "sage": "called sage!"},
}


@every_setup
def test_without_a_terminal_every_move_and_score_is_printed(watch, setup):
    game = play_out(Game(**setup, rounds=2, seed=3), policy=never_stopping)
    screen = watch(game.record())
    kinds = [event.kind for event in game.events(0)]
    for kind, words in FISHING_WORDS.get(setup["game"], WORDS).items():
        assert " ".join(screen.split()).count(words) == kinds.count(kind)
    assert screen.count("End of round") == game.round + 1
    assert re.search(rf"the match ─+\sSeat #0 {game.scores[0]}, Seat #1 {game.scores[1]}", screen)
    assert max(map(len, screen.splitlines())) <= 80


def test_keys_step_forward_back_to_the_next_round_and_to_the_end(watch, record):
    screens = watch(record, keys="\n\nb\nB\nback\nr\nwhat\nend\nq\n").split(" >")
    assert "Ann dealt." in screens[0]
    assert "Ann played [Aug moon] and took [Aug geese]." in screens[1]
    assert "Ann scored 5 points." in screens[2]
    assert screens[3] == screens[1]
    assert screens[4].strip() == screens[5].strip() == screens[0].strip()
    assert "round 2 of 2" in screens[6]
    assert "24 cards in the stock" in screens[6]
    assert "type back, round, end or quit" in screens[7]
    assert "the match" in screens[8]
    assert len(screens) == 10


def test_a_seats_view_hides_what_the_open_replay_shows(watch):
    game = play(Game(deals=[DEAL]), "moon")
    assert "[Dec phoenix]" in watch(game.record())
    assert "[Dec phoenix]" in watch(game.record(), seat=1)
    assert "phoenix" not in watch(game.record(), seat=0)
    assert watch(swap_hidden(game, 0).record(), seat=0) == watch(game.record(), seat=0)


def test_a_match_is_chosen_by_its_number(watch, record):
    screen = watch(record, record.with_info(agents=["Cy", "Cy"]), record, match=2)
    assert "Match 2 of 3 in this file" in screen
    assert "Cy #0 scored 5 points." in screen
    assert "in this file" not in watch(record)


@pytest.mark.parametrize("agents", [["Ann"], ["Ann", 2], "AB", None, {"Ann": 0, "Ben": 1}])
def test_names_that_do_not_fit_are_passed_over(watch, record, agents):
    assert "Seat #0 scored 5 points." in watch(record.with_info(agents=agents))


def test_names_and_the_fault_stay_text(watch):
    record = Game(seed=0).record().with_info(agents=["[b]\x1b[2J", "x" * 500], fault="It [/b]raised\x07.")
    screen = watch(record)
    assert r"[b]\x1b[2J" in screen
    assert "The record ends here" in screen
    assert r"It [/b]raised\x07." in screen
    assert max(map(len, screen.splitlines())) <= 80


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"match": 2}, "holds 1 match, so there is no match 2"),
        ({"match": 0}, "count from 1"),
        ({"seat": 2}, "0 to 1"),
    ],
)
def test_a_missing_match_or_seat_is_refused(watch, record, options, message):
    with pytest.raises(HanafudaError, match=message):
        watch(record, **options)


def test_a_missing_empty_or_cut_off_file_is_refused(watch, path):
    with pytest.raises(HanafudaError, match="Cannot read"):
        watch()
    for content, message in (("\n", "holds no match"), ('{"format":1,"ga', "line 1 is cut off")):
        path.write_text(content)
        with pytest.raises(HanafudaError, match=message):
            watch()


def test_a_whole_match_before_a_cut_off_one_is_shown_with_a_note(watch, path, record):
    record.save(path)
    path.write_text(path.read_text() + '{"format":1,"ga')
    screen = " ".join(watch().split())
    assert "line 2 is cut off" in screen
    assert "Ann scored 5 points." in screen


def test_a_record_that_breaks_the_rules_shows_nothing(watch, record, capsys):
    with pytest.raises(HanafudaError, match="match 1: The record breaks the rules"):
        watch(dataclasses.replace(record, actions=(*record.actions, 0)))
    assert capsys.readouterr().out == ""
