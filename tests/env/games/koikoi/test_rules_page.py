"""The pages on Koi-Koi, the cards and rules files say what the code does."""

import re
import tomllib
from pathlib import Path

import hanafuda_env
from hanafuda_env.games.koikoi.rules import KoiKoiYaku
from tests.env.games.koikoi import oracle

DOCS = Path(__file__).parents[4] / "docs"
PAGES = "".join(
    (DOCS / f"{name}.md").read_text("utf-8") for name in ("games/koikoi", "games/cards", "reference/rules")
)
PRESETS = ("classic", "bonus", "japan", "bga")


def rows(heading):
    """The cells of the table whose first column has this heading."""
    lines = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", PAGES, re.MULTILINE)[1].splitlines()
    return [[cell.strip().strip("`") for cell in line.split("|")[1:-1]] for line in lines]


def test_the_page_gives_every_option_with_its_value_in_each_preset():
    for column, preset in enumerate(PRESETS, start=2):
        stated = tomllib.loads("\n".join(f"{row[0]} = {row[column] or row[2]}" for row in rows("Option")))
        values = hanafuda_env.rules("koikoi", preset).model_dump(mode="json")
        del values["yaku"]
        assert stated == values


def test_the_page_gives_every_yaku_with_its_price():
    for column, preset in ((2, "classic"), (2, "bonus"), (2, "bga"), (3, "japan")):
        stated = {row[0]: int(row[column].split(",")[0]) for row in rows("Yaku")}
        assert stated == {yaku.name: yaku.points for yaku in hanafuda_env.rules("koikoi", preset).yaku}


def test_the_page_names_every_key_of_a_yaku():
    assert {row[0] for row in rows("Yaku key")} == set(KoiKoiYaku.model_fields) - {"name"}


def test_the_page_names_every_card_by_its_id():
    cells = [cell.partition(" (")[0] for row in rows("Month") for cell in row[2:]]
    assert cells == [f"{card} {hanafuda_env.card_name(card)}" for card in range(48)]


def test_the_pages_stops_score_as_stated():
    for total, own, other, *points in (map(int, row) for row in rows("Yaku total")):
        assert points == [oracle.stop_points(oracle.options(name), total, own, other) for name in PRESETS]


def test_the_pages_rules_file_loads_and_does_what_its_comments_say(tmp_path):
    path = tmp_path / "house.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", PAGES, re.DOTALL)[1])
    found = hanafuda_env.yaku("koikoi", [0, 4, 8, 12, 28, 32], path)
    assert found == {"sanko": 6, "tsukimi": 5, "birds": 3}


def test_the_pages_rules_object_has_its_changed_option():
    call = re.search(r"`(hanafuda_env\.rules\(.*?)`", PAGES)[1]
    assert hanafuda_env.Game("koikoi", rules=eval(call)).rules.double_from == 7
