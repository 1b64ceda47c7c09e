"""What the narrators tell a beginner agrees with the engine."""

import random

import hanafuda_env
from hanafuda_env import Game
from hanafuda_env.core.narrator import Announcement
from hanafuda_env.games.hachihachi.narrator import EXAMPLES
from hanafuda_env.games.hachihachi.state import TEYAKU
from hanafuda_env.render.scene import narrator_of
from tests.support import every_game, every_setup_and_toy


def round_ends(setup, matches):
    """Of random play: a seat's view, and the scores as the round began."""
    for seed in range(matches):
        game, rng = Game(**setup, rounds=4, seed=seed), random.Random(seed)
        before = game.scores
        while not game.is_over:
            if ended := game.step_to_round_end(rng.choice(game.legal_actions())):
                yield ended.view(0), before
                before = ended.scores


@every_setup_and_toy
def test_each_sides_account_adds_up_to_its_change_of_score(setup):
    for view, before in round_ends(setup, 10 if setup["game"] == "gardening" else 60):
        accounts = narrator_of(view).accounts(view, "ABCDEFG"[: view.players])
        changes = [now - then for now, then in zip(view.scores, before, strict=True)]
        assert [sum(line.points for line in one.lines) for one in accounts] == changes[: view.sides]


@every_game
def test_a_game_explains_its_course_its_presets_and_each_yaku(setup):
    view = Game(**setup, seed=0).view(0)
    narrator = narrator_of(view)
    assert narrator.words.course and list(narrator.words.presets) == list(view.setup.spec.presets)
    entries = list(narrator.entries(view))
    assert {name for name, _ in narrator.guide(view)} - {"kan"} == {entry.name for entry in entries}
    assert all(entry.cards and entry.needs for entry in entries)


def test_hachihachi_pictures_each_teyaku_with_a_hand_that_has_only_that():
    assert [list(hanafuda_env.yaku("hachihachi", hand, dealt=True)) for hand in EXAMPLES] == [
        [name] for name in TEYAKU
    ]


def test_koikoi_announces_yaku_and_calls_and_no_plain_capture():
    told = [
        (isinstance(line, Announcement), line[0])
        for view, _ in round_ends({"game": "koikoi"}, 5)
        for line in narrator_of(view).moves(view, 0, "AB")
    ]
    assert {start.split()[1] for is_special, start in told if is_special} == {"made", "called"}
    assert not {"made", "called"} & {start.split()[1] for is_special, start in told if not is_special}


def test_gostop_says_so_when_the_sake_cup_saves_a_loser_from_pibak():
    saved = [
        (view, account)
        for view, _ in round_ends({"game": "gostop"}, 150)
        for account in narrator_of(view).accounts(view, "AB")
        if any("no pi-bak" in line.reason for line in account.lines)
    ]
    assert saved
    for view, account in saved:
        assert hanafuda_env.card("sake cup") in view.captures[account.name == "A"]
        assert any(line.reason.startswith("junk, which counts 1") for line in account.lines)


def test_a_yakus_name_and_worth_are_spelt_out_for_a_beginner():
    words = narrator_of(Game(seed=0)).words
    assert words.spelt_out("Ann made kasu 1 and hanami 5.", "") == (
        "Ann made plains for 1 point and flower viewing for 5 points."
    )
    assert words.spelt_out("kasu 1 made blue-ribbons 7 kan.", " kan") == "kasu 1 made blue ribbons for 7 kan."
    assert words.spelt_out("score 5 points", "") == "score 5 points"
