from hanafuda_env import card, card_name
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
