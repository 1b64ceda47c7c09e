import unicodedata

import pytest

import hanafuda_env
from hanafuda_env import HanafudaError, card, card_name
from hanafuda_env.cards import DECK, card_set
from tests.env.games.koikoi import oracle


def test_the_deck_has_the_kinds_and_points_of_the_rules():
    assert set(card_set("lights")) == oracle.LIGHTS
    assert set(card_set("animals")) == oracle.ANIMALS
    assert set(card_set("ribbons")) == oracle.RIBBONS
    assert set(card_set("plains")) == oracle.PLAINS
    assert set(card_set("poetry ribbons")) == oracle.POETRY
    assert set(card_set("blue ribbons")) == oracle.BLUE
    assert sum(one.points for one in DECK) == 264


def test_every_card_is_found_by_its_own_name():
    assert [card(card_name(number)) for number in range(48)] == list(range(48))


def test_a_name_may_use_any_letter_case_dashes_or_the_month():
    assert [card(name) for name in ("moon", " Rain-Man", "SAKE_CUP", "May plain 2")] == [28, 40, 32, 19]


def test_a_month_or_its_plant_names_four_cards():
    assert card_set("August") == card_set("pampas grass") == (28, 29, 30, 31)
    assert card_set("Aug") == card_set("芒") == card_set("공산") == (28, 29, 30, 31)


def test_the_month_may_stand_for_the_plant_in_every_name():
    assert [card(one.name.replace(one.plant, one.month)) for one in DECK] == list(range(48))


@pytest.mark.parametrize(
    ("number", "names"),
    [
        (0, ["pine light", "Jan crane", "松に鶴", "matsu ni tsuru", "1月の光", "일광", "1월 광"]),
        (1, ["Jan ribbon", "Jan poetry ribbon", "松に赤短", "松の短冊", "송학 홍단"]),
        (3, ["Jan plain 2", "松のカス2", "ﾏﾂのｶｽ２"]),
        (16, ["May animal", "菖蒲に八橋", "shobu ni yatsuhashi", "난초 열끗"]),
        (28, ["August light", "芒に月", "Susuki-ni-Tsuki", "8月の光", "팔광"]),
        (32, ["菊に盃", "국진"]),
        (
            40,
            ["비광", unicodedata.normalize("NFD", "비광"), "bi-gwang", "12월 광", "11月の光", "柳に小野道風"],
        ),
        (43, ["gaji", "November plain", "鬼札", "비쌍피"]),
        (44, ["桐に鳳凰", "kiri ni hōō", "kiri ni hoo", "똥광", "11월 광", "12月の光"]),
        (45, ["Dec coloured plain", "똥 쌍피"]),
    ],
)
def test_a_card_goes_by_month_and_kind_and_by_its_japanese_and_korean_names(number, names):
    assert [card(name) for name in names] == list(card_set(names)) * len(names) == [number] * len(names)


def test_yaku_and_rules_take_those_names():
    rules = {"yaku": {"rain": {"cards": ["비광", "gaji"], "points": 2}}}
    assert hanafuda_env.yaku("koikoi", ["Nov light", "鬼札"], rules) == {"rain": 2}


@pytest.mark.parametrize("find", [card, card_set])
@pytest.mark.parametrize(
    ("name", "candidates"),
    [("January plain", "pine plain 1, pine plain 2"), ("쌍피", "lightning, coloured plain")],
)
def test_a_name_that_fits_several_cards_is_refused_with_them(find, name, candidates):
    with pytest.raises(HanafudaError, match=f"fits several cards: {candidates}\\.$"):
        find(name)


def refusal(name):
    with pytest.raises(HanafudaError) as caught:
        card(name)
    return str(caught.value).removeprefix(f"Unknown card {name!r}.")


@pytest.mark.parametrize("first", DECK[::4], ids=lambda one: one.month)
def test_a_hint_stays_within_the_month_that_was_named(first):
    hint = f" {first.month} has {', '.join(one.name for one in DECK[first.id :][:4])}."
    stranger = "deer" if first.name == "crane" else "crane"
    for month in (first.month, first.month[:3], first.plant, f"{first.id // 4 + 1}月"):
        assert {refusal(f"{month} {rest}") for rest in ("ligt", "ribon", "plain 3", stranger)} == {hint}


def test_a_misspelt_month_gets_a_hint_only_where_it_is_beyond_doubt():
    assert refusal("Agust light").startswith(" August has moon")
    assert {refusal(name) for name in ("Juny ribbon", "8 light", "13月の光", "pine moon August", "")} == {""}
