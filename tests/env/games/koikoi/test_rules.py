"""Users' rules: TOML files, tables and keyword changes."""

import pickle

import pytest
import tomli_w

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from tests.support import DATA, STOP, play, set_deal

SAMPLE = 'preset = "bonus"\nmax_koikoi = 1\n\n[yaku.akatan]\npoints = 6\n'


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "house.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return hanafuda_env.rules("koikoi", path)

    return load


def yaku(cards, rules, **circumstances):
    return hanafuda_env.yaku("koikoi", cards, rules, **circumstances)


def test_a_file_changes_only_what_it_names(load):
    assert load("") == hanafuda_env.rules("koikoi", "classic")
    assert load('preset = "japan"\nrounds = 3') == hanafuda_env.rules("koikoi", "japan", rounds=3)


def test_a_file_can_add_a_yaku_that_then_scores(load):
    rules = load('[yaku.birds]\ncards = ["crane", "warbler", "cuckoo"]\nneed = 2\npoints = 3')
    game = Game(rules=rules, deals=[set_deal([0], field=[2, 6], stock=[4])])
    assert play(game, 0, STOP).scores == (3, 0)


def test_a_file_can_remove_a_yaku(load):
    assert yaku([8, 28, 32], load("[yaku]\nhanami = false")) == {"tsukimi": 5}


def test_a_yaku_that_replaces_a_removed_one_stays(load):
    assert yaku([1, 5, 9, 21, 33, 37], load("[yaku]\nakatan = false")) == {"kasane": 10, "tanzaku": 2}


def test_a_file_can_reprice_a_yaku(load):
    assert yaku([1, 5, 9], load(SAMPLE)) == {"akatan": 6}


def test_of_a_group_the_best_priced_counts_and_the_first_in_a_tie(load):
    assert yaku([0, 8, 28, 44], load("[yaku.sanko]\npoints = 9")) == {"sanko": 9}
    assert yaku([0, 8, 28, 44], load("[yaku.sanko]\npoints = 8")) == {"shiko": 8}


def test_each_key_of_a_yaku_has_its_effect(load):
    rules = load(
        '[yaku.spring]\ncards = ["January", "plum"]\nneed = 2\nrequired = ["crane"]\nunless = ["lightning"]\n'
        'points = 2\nafter_koikoi = 4\neach_further = 10\nfurther = ["January"]'
    )
    assert yaku([0], rules) == yaku([1, 4], rules) == yaku([0, 4, 43], rules) == {}
    assert yaku([0, 4, 6], rules) == {"spring": 2}
    assert yaku([0, 4], rules, calls=1) == {"spring": 4}
    assert yaku([0, 1, 2], rules) == {"spring": 12}


def test_the_most_yaku_allowed_all_score_in_one_stop():
    names = [one.name for one in hanafuda_env.rules().yaku]
    table = dict.fromkeys(names, False) | {f"y{n}": {"cards": [0], "points": 1} for n in range(31)}
    rules = hanafuda_env.rules(yaku=table, month_yaku_points=4, max_koikoi=0)
    game = play(Game(rules=rules, rounds=1, deals=[set_deal([0], field=[1, 2, 3])]), 0)
    assert game.scores == (70, 0)
    assert [event.kind for event in game.events(0)].count("yaku") == 32
    with pytest.raises(HanafudaError, match="the limit is 31"):
        hanafuda_env.rules("koikoi", rules, yaku={"more": {"cards": [0], "points": 1}})


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.encode("utf-8-sig"),
        ("\ufeff" + SAMPLE).encode("utf-16-le"),
        ("\ufeff" + SAMPLE).encode("utf-16-be"),
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.upper(),
        SAMPLE.replace("_", "-"),
    ],
    ids=["BOM", "UTF-16 LE", "UTF-16 BE", "CRLF", "capitals", "dashes"],
)
def test_a_file_reads_the_same_however_an_editor_saved_it(load, content):
    assert load(content) == hanafuda_env.rules(
        "koikoi", "bonus", max_koikoi=1, yaku={"akatan": {"points": 6}}
    )


@pytest.mark.parametrize("preset", ["classic", "bonus", "japan"])
def test_rules_written_out_in_full_read_back_equal(load, preset):
    rules = hanafuda_env.rules("koikoi", preset, viewing_spoiled_by="rain man", yaku={"akatan": False})
    assert load(tomli_w.dumps({"preset": "none", **rules.to_dict()})) == rules
    assert hash(pickle.loads(pickle.dumps(rules))) == hash(rules)


def test_rules_are_named_after_the_preset_that_they_play_like():
    assert hanafuda_env.rules("koikoi", "JAPAN", rounds=2).name == "japan"
    assert hanafuda_env.rules(double_from=7).name == "custom"


def test_a_stored_file_of_format_1_keeps_its_meaning():
    rules = hanafuda_env.rules("koikoi", DATA / "rules-v1.toml")
    assert (rules.rounds, rules.koikoi_bonus, rules.double_from, rules.max_koikoi) == (3, 1, 7, 1)
    assert yaku([0, 4, 12, 29, 8, 28, 32], rules) == {"birds": 4, "sanko": 6, "tsukimi": 5}
    assert yaku([28, 32, 40], rules) == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format = 2", "format version 2.*Upgrade"),
        ('format = "1"', "no valid format version"),
        ("double_form = 7", "Did you mean 'double_from'"),
        ('preset = "japn"', "Did you mean 'japan'"),
        ('preset = "none"', "rounds: it is missing"),
        ("rounds = 0", "rounds: should be greater than or equal to 1"),
        ("rounds = 6.5", "rounds: should be a valid integer"),
        ("koikoi_bonus = true", "koikoi_bonus: should be a valid integer"),
        ("koikoi_bonus = nan", "koikoi_bonus: should be a valid integer"),
        ("exhausted_points = 1001", "exhausted_points: should be less than or equal to 1000"),
        ("loser_pays = 1", "loser_pays: should be a valid boolean"),
        ('double_from = "always"', 'double_from: should be "never" or a whole number'),
        ("end_at_zero = true", "needs a start_score above 0"),
        ('viewing_spoiled_by = ["rainman"]', "Did you mean 'rain man'"),
        ("rounds = ", "not valid TOML"),
        (b"rounds = \xff", "not UTF-8 or UTF-16"),
        ("#" * 100_001, "longer than the limit"),
        ("yaku = 3", "table of yaku"),
        ("[yaku.hanamy]\npoints = 3", "Did you mean 'hanami'"),
        ("[yaku.hanami]\npoint = 3", "Did you mean 'points'"),
        ("[yaku.hanami]\npoints = 0", "points: should be greater than or equal to 1"),
        ("[yaku.hanami]\nneed = 3", "only 2 cards"),
        ('[yaku.hanami]\nrequired = ["moon"]', "must be among cards"),
        ('[yaku.hanami]\nunless = ["curtain"]', "spoilt by a card that it needs"),
        ('[yaku.hanami]\nreplaces = ["tsukimy"]', "Did you mean 'tsukimi'"),
        ("[yaku.new]\ncards = []\npoints = 1", "at least one card"),
        ("[yaku.new]\ncards = [48]\npoints = 1", "from 0 to 47"),
        ("[yaku.new]\ncards = [0]", "points: it is missing"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_file_gets_one_message_that_names_the_file_and_the_cause(load, content, message):
    with pytest.raises(HanafudaError, match=rf"house\.toml.*{message}"):
        load(content)


def test_a_file_that_gives_a_key_twice_in_other_letters_is_named(load):
    for content in ("rounds = 1\nROUNDS = 2", "[yaku.hanami]\npoints = 1\nPoints = 2"):
        with pytest.raises(HanafudaError, match=r"house\.toml.*given twice"):
            load(content)


def test_a_file_for_another_game_is_named(load):
    with pytest.raises(HanafudaError, match=r"house\.toml.*poker"):
        load('game = "poker"')


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(HanafudaError, match=r"Cannot read .*absent\.toml"):
        Game(rules=tmp_path / "absent.toml")


@pytest.mark.parametrize(
    "change", [{"koikoi_bonus": -1}, {"double_from": [7]}, {"yaku": None}, {"rounds": 2**70}], ids=str
)
def test_a_rules_object_changed_behind_the_checks_is_checked_again(change):
    with pytest.raises(HanafudaError, match=next(iter(change))):
        Game(rules=hanafuda_env.rules().model_copy(update=change))


def test_a_rules_object_copied_with_a_list_plays_as_if_it_had_been_checked():
    rules = hanafuda_env.rules().model_copy(update={"viewing_spoiled_by": ["rain man"]})
    assert Game(rules=rules).rules == hanafuda_env.rules(viewing_spoiled_by=[40])
