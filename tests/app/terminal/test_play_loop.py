import functools
import io
import re
import sys

import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.analysis.advice import Adviser
from hanafuda_app.records.autosave import Autosave
from hanafuda_app.terminal import play_loop
from hanafuda_env import Game, HanafudaError, read_records
from hanafuda_env.support.seeds import derive_seed
from tests.agents.support import ByNumber, Judge
from tests.support import KOIKOI, STOP, every_setup_and_toy, play, play_out, set_deal, swap_hidden

ONES = "1\n" * 500
HAND = ["crane", "warbler", "curtain", "cuckoo", "moon", "pampas grass plain 1", "deer", "phoenix"]
FIELD = ["pine ribbon", 2, 13, 14, 15, "geese", "sake cup", "boar"]
OTHER = ["bridge", 18, "butterflies", 22, 26, 33, 38, 46]
DEAL = set_deal(HAND, OTHER, FIELD, stock=[35, "rain man", 10, 6])
NO_YAKU = {yaku.name: False for yaku in hanafuda_env.rules("koikoi").yaku}


class Keys(io.TextIOWrapper):
    def __init__(self, typed, terminal=False):
        super().__init__(io.BytesIO(typed if isinstance(typed, bytes) else typed.encode()))
        self.isatty = lambda: terminal


class Lowest(hanafuda_agents.Agent):
    name = "low"

    def choose(self, view):
        return view.legal_actions()[0]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "matches.jsonl"


@pytest.fixture
def sit(monkeypatch, capsys):
    """Play with these keys, and return the screen."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def sit(
        typed, *, deal=None, agent=None, against=None, terminal=False, judge=None, record=None, **options
    ):
        options = {"game": "koikoi", "rounds": 2, "seed": 1} | options
        game, seed = Game(options.pop("game"), deals=deal and [deal], **options), options["seed"]
        if against:
            agent = hanafuda_agents.load(against, seed=derive_seed(seed, "opponent"))
            agent.prepare_for_setup(game.setup)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", Keys(typed, terminal))
            patch.setattr(play_loop, "Adviser", functools.partial(Adviser, judge))
            autosave = record and Autosave(record)
            play_loop.play_match(
                game, agent or Lowest(), seed=seed, autosave=autosave, with_review=bool(judge)
            )
        return capsys.readouterr().out

    return sit


def prose(screen):
    return " ".join(screen.split())


@every_setup_and_toy
def test_always_answering_1_finishes_a_match_that_its_record_and_seed_reproduce(sit, path, setup):
    screen = sit(ONES, **setup, against="random", rounds=2, record=path)
    (record,) = read_records(path)
    final = record.final()
    assert final.is_over
    assert record.info == {"agents": ["human"] + ["random"] * (final.players - 1)}
    assert re.search(rf"the match ─+\sYou {final.scores[0]}, random (#1 )?{final.scores[1]}", screen)
    assert screen.count("End of round") == final.round + 1
    assert max(map(len, screen.splitlines()[:-1])) <= 80
    assert sit(ONES, **setup, against="random", rounds=2).splitlines() == screen.splitlines()[:-1]


def test_the_menu_tells_what_each_card_would_capture(sit):
    screen = prose(sit("", deal=DEAL))
    assert "1 [Jan crane] light takes [Jan poetry ribbon] or [Jan plain]" in screen
    assert "2 [Feb warbler] animal stays on the field" in screen
    assert "4 [Apr cuckoo] animal takes [Apr red ribbon] [Apr plain] [Apr plain]" in screen
    assert "5 [Aug moon] light takes [Aug geese] 6" in screen


def test_the_table_tells_both_sides_moves_and_the_yaku_that_a_card_would_make(sit):
    screen = prose(sit("warbler\n", deal=DEAL))
    assert (
        "You played [Feb warbler] onto the field. You turned [Sep plain] and took [Sep sake cup]. "
        "low played [May bridge] onto the field. low turned [Nov rain man] onto the field."
    ) in screen
    assert "[Aug moon] light takes [Aug geese] (makes tsukimi 5)" in screen


@pytest.mark.parametrize("name", ["芒に月", "8月の光", "팔광", "susuki ni tsuki"])
def test_the_menu_takes_a_cards_japanese_and_korean_names(sit, name):
    assert "You played [Aug moon] and took [Aug geese]." in prose(sit(f"{name}\n", deal=DEAL))


def test_a_pick_offers_the_two_field_cards(sit):
    screen = prose(sit("crane\nribbon\n", deal=DEAL))
    assert "1 [Jan poetry ribbon] goes with [Jan crane] 2 [Jan plain] goes with [Jan crane]" in screen
    assert "You took [Jan crane] and [Jan poetry ribbon]." in screen


def test_progress_shows_what_is_made_begun_and_ruled_out(sit):
    screen = prose(sit("moon\n", deal=DEAL))
    for row in ("tsukimi 5pt -", "hanami 1/2 -", "sanko 1/3 0/3", "shiko 1/4 -", "tane 2/5 0/5"):
        assert row in screen


def test_progress_and_the_list_of_yaku_follow_the_rules_in_play(sit):
    own = {"night": {"cards": ["moon", "crane"], "points": 3, "unless": ["geese"]}}
    screen = prose(
        sit("moon\nyaku\n", deal=DEAL, rules=hanafuda_env.rules("koikoi", viewing_yaku=False, yaku=own))
    )
    assert "tsukimi" not in screen
    assert "night - -" in screen
    assert "night 3 for [Jan crane] [Aug moon] without [Aug geese]" in screen


@pytest.mark.parametrize(
    ("rules", "rounds", "stop", "koikoi"),
    [
        ("classic", 2, "5 points and end the round, with the match at 5 to 0", "6 or more"),
        ("classic", 1, "5 points and win the match, 5 to 0", "6 or more"),
        ("bonus", 2, "5 points", "7 or more"),
        ("japan", 2, "1 point and end the round, with the match at 31 to 29", "5 or more"),
    ],
)
def test_stop_and_koikoi_show_their_stakes(sit, rules, rounds, stop, koikoi):
    screen = prose(sit("moon\n", deal=DEAL, rules=rules, rounds=rounds))
    assert f"1 stop score {stop}" in screen
    assert f"2 koi-koi play on for up to 7 turns: raise your yaku to score {koikoi}" in screen


def test_a_rounds_scoring_is_spelt_out(sit):
    screen = prose(sit("moon\nKOIKOI\ncurtain\nStop\n", deal=DEAL))
    assert "You called koi-koi!" in screen
    assert (
        "You stopped. hanami 5 [Mar curtain] [Sep sake cup] tsukimi 5 [Aug moon] [Sep sake cup] "
        "together 10 doubled for 8 or more 20 You scored 20 points. Scores: You 20, low 0."
    ) in screen


def test_a_lucky_hand_is_shown_and_scored(sit):
    screen = prose(sit("", deal=set_deal(hand1=[0, 1, 2, 3, 4, 8, 12, 16]), rounds=1))
    assert "low showed a lucky hand. four of a month 6 [Jan crane]" in screen
    assert "low won the match" in screen


def test_an_exhausted_round_is_explained(sit):
    screen = prose(sit(ONES, deal=DEAL, rounds=1, rules=hanafuda_env.rules("koikoi", "japan", yaku=NO_YAKU)))
    assert "nobody stopped. the dealer's privilege 1 You scored 1 point. low paid 1 point." in screen


@pytest.mark.parametrize(
    ("rules", "draw"),
    [
        ("classic", r"You drew \[.+\]\. low drew \[.+\]\. {} won the first deal with the higher card"),
        ("bonus", r"You picked the month of \w+\. low picked the month of \w+\. {} won the first deal"),
        ("japan", "{} got the first deal"),
    ],
)
def test_the_draw_for_first_dealer_is_acted_out(sit, rules, draw):
    dealer = ("You", "low")[Game(rules=rules, seed=1).dealer]
    assert re.search(draw.format(dealer), prose(sit("", rules=rules)))


def test_hidden_cards_and_the_seed_change_nothing_on_the_screen(sit):
    class Scripted(Lowest):
        def choose(self, view):
            return hanafuda_env.card("bridge")

    game = play(Game(deals=[DEAL]), "moon", KOIKOI, "bridge", "curtain")
    assert STOP in game.legal_actions()
    typed = "moon\n2\ncurtain\nhelp\nyaku\n"
    screen = sit(typed, deal=DEAL, agent=Scripted())
    for seed in range(2, 5):
        (other,) = swap_hidden(game, 0, seed).record().deals
        assert sit(typed, deal=other, agent=Scripted(), seed=seed) == screen


@pytest.mark.parametrize("answer", ["5", " 5\r", "MOON", "aug  moon", "August light", "moo", "\uff15"])
def test_a_move_is_chosen_by_number_or_name(sit, path, answer):
    sit(f"{answer}\n", deal=DEAL, record=path)
    assert next(read_records(path)).actions == (28,)


@pytest.mark.parametrize(
    "slip",
    [b"", b"0", b"9", b"-1", b"1 1", b"m", b"stop", b"boar", b"\xff\xfe", b"\x1b[2J", b"[/x]", b"1" * 99_999],
    ids=lambda slip: repr(slip[:8]),
)
def test_a_slip_asks_again(sit, path, slip):
    screen = sit(slip + b"\n5\n", deal=DEAL, record=path)
    assert screen.count("Type 1-8, a name, help or quit.") == 1
    assert "\x1b" not in screen
    assert next(read_records(path)).actions == (28,)


def test_a_name_that_fits_two_cards_asks_again(sit):
    assert "'aug' fits 5 and 6. Type the number." in sit("aug\n", deal=DEAL)


@pytest.mark.parametrize("leaving", ["q\n1\n", "QUIT\n1\n", ""])
def test_leaving_keeps_the_record(sit, path, leaving):
    assert "You left in round 1." in sit(f"moon\n{leaving}", deal=DEAL, record=path)
    assert next(read_records(path)).actions == (28,)


def test_every_move_is_saved_at_once_so_ctrl_c_loses_nothing(sit, path):
    class Interrupted(Lowest):
        def choose(self, view):
            assert next(read_records(path)).actions == (4,)
            raise KeyboardInterrupt

    assert "You left in round 1." in sit("warbler\n", deal=DEAL, agent=Interrupted(), record=path)
    assert next(read_records(path)).actions == (4,)


def test_only_a_terminal_pauses_between_rounds(sit):
    assert "Press Enter" not in sit("moon\nstop\n", deal=DEAL)
    screen = sit("\nmoon\nstop\n", deal=DEAL, terminal=True)
    assert "Press Enter for round 2." in screen
    assert "round 2 of 2" not in screen


def test_matches_in_the_file_are_kept_even_those_added_meanwhile(sit, path):
    earlier, meanwhile = (play_out(Game(seed=seed, rounds=1)).record() for seed in (1, 2))
    earlier.save(path)
    path.write_text(path.read_text().rstrip(), encoding="utf-16")

    class Busy(Lowest):
        def choose(self, view):
            meanwhile.save(path, append=True)
            return super().choose(view)

    assert "--match 2" in sit("warbler\n", deal=DEAL, agent=Busy(), record=path)
    first, own, last = read_records(path)
    assert (first, own.actions, last) == (earlier, (4, 16), meanwhile)


def test_a_file_of_something_else_is_refused_before_play(sit, path, capsys):
    path.write_text("my thesis\n")
    with pytest.raises(HanafudaError, match="not a match record"):
        sit(ONES, record=path)
    with pytest.raises(HanafudaError, match="Cannot write"):
        sit(ONES, record=path / "below")
    assert path.read_text() == "my thesis\n"
    assert capsys.readouterr().out == ""


def test_a_failing_agent_is_named_and_its_fault_recorded(sit, path):
    class Broken(Lowest):
        def choose(self, view):
            raise RuntimeError("out of ideas")

    with pytest.raises(hanafuda_agents.AgentError, match="low raised RuntimeError"):
        sit(ONES, agent=Broken(), record=path)
    assert "out of ideas" in next(read_records(path)).info["fault"]


def test_an_agents_name_stays_text(sit):
    agent = Lowest()
    agent.name = "[red]:cat:\x1b"
    assert r"against [red]:cat:\x1b" in sit("", agent=agent)


def test_an_ascii_terminal_gets_the_whole_table(sit, monkeypatch):
    agent, output = Lowest(), io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    agent.name = "花札"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", output)
        sit("é\n" + ONES, deal=DEAL, agent=agent)
    screen = output.buffer.getvalue().decode()
    assert "+-Jan--+ +-Jan--+" in screen
    assert "|poetry|" in screen
    assert "End of round 2" in screen


def test_a_hint_gives_each_moves_chance_and_asks_again(sit, path):
    screen = prose(sit("Hint\n5\n", deal=DEAL, judge=ByNumber, record=path))
    assert "1 [Jan crane] light 90.0% judge's choice 2 [Feb warbler] animal 86.0% 3" in screen
    assert screen.count("Play a card (1-8, hint, help, quit):") == 2
    assert next(read_records(path)).actions == (28,)


def test_hints_change_nothing_in_the_opponents_play(sit, path):
    for typed in (ONES, "hint\n1\n" * 100):
        sit(typed, against="random", judge=Judge, record=path)
    plain, hinted = read_records(path)
    assert plain == hinted and plain.is_over


def test_the_judge_is_loaded_only_when_needed_and_only_once(sit):
    loaded = []

    def judge():
        loaded.append(ByNumber())
        return loaded[-1]

    assert "Review" not in sit("1\n1\n", judge=judge)
    assert not loaded
    sit("hint\nhint\n" + ONES, judge=judge)
    assert len(loaded) == 1


def test_the_persons_moves_are_reviewed_at_the_end_even_if_the_input_has_ended(sit):
    screen = prose(sit("moon\nstop\n", deal=DEAL, rounds=1, judge=ByNumber))
    assert "1 play [Aug moon] 62.0% 28.0 [Jan crane] 1 stop 42.0% - the same" in screen
    assert "You: the best move in 1 of 2 choices, total cost 28.0." in screen
    assert "low:" not in screen


@pytest.mark.parametrize(("answer", "is_shown"), [("\n", True), ("q\n", False), ("", False)])
def test_a_terminal_waits_before_the_review(sit, answer, is_shown):
    screen = sit(f"\nmoon\nstop\n{answer}", deal=DEAL, rounds=1, judge=ByNumber, terminal=True)
    assert "Press Enter for a review" in screen
    assert ("Review by judge" in screen) == is_shown


def test_the_record_is_saved_before_the_review_which_ctrl_c_ends(sit, path):
    class Interrupted(ByNumber):
        def chances(self, view):
            assert next(read_records(path)).is_over
            raise KeyboardInterrupt

    screen = sit(ONES, judge=Interrupted, record=path)
    assert "Saved." in screen.splitlines()[-1]


def test_a_judge_that_fails_spoils_no_match(sit):
    screen = prose(sit("hint\n" + ONES, judge="absent.safetensors"))
    assert "There is no hint. There is no checkpoint" in screen
    assert re.search("the match ─.* There is no review.", screen)


def test_the_gardening_table_tells_what_effects_would_do_and_ends_a_turn_with_no_other_move(sit):
    screen = prose(sit("effects\nbutterflies\n1\n", game="gardening", against="easy", seed=5))
    assert "[Jun butterflies] animal shelve: take a card from a hand, and give one" in screen
    assert "deer shuffle the fullest shelf into the stock" in screen
    assert re.search(
        r"The butterflies brought you \[.*?\] from easy's hand\. .* Give a card in return", screen
    )
    assert "In return you gave [" in screen and "end turn" not in screen
