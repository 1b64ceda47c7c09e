import dataclasses
import io
import re
import subprocess
import sys
from itertools import combinations, islice
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import hanafuda_env
from hanafuda_env import Game, HanafudaError, picture, render
from hanafuda_env.render.scene import by_kind, narrator_of, scene_of
from hanafuda_env.render.shapes import Face, Label, card_height, text_width
from hanafuda_env.render.table import draw_table
from hanafuda_env.render.vector import to_svg
from tests.support import (
    KOIKOI,
    every_game_and_toy,
    every_setup_and_toy,
    is_swapped,
    never_stopping,
    play,
    play_out,
    positions,
    set_deal,
    swap_hidden,
)

SVG = "{http://www.w3.org/2000/svg}"


def listed(text):
    return [int(number) for number in re.findall(r"\[(\d+) ", text)]


def drawn(svg):
    faces = (
        use.get("href").removeprefix("#card-") for use in ElementTree.fromstring(svg).findall(f"{SVG}use")
    )
    return [int(face) for face in faces if face != "back"]


def written(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def after_koikoi(**options):
    deal = set_deal(["moon"], field=["geese", "sake cup"], stock=[35])
    return play(Game(deals=[deal], **options), "moon", KOIKOI)


@every_setup_and_toy
def test_a_view_shows_each_card_that_its_seat_knows_once_and_a_game_shows_all(setup):
    for game in positions(Game(**setup, rounds=1, seed=1), policy=never_stopping):
        view = game.view(1)
        known = sorted(set(game.setup.cards) - set(view.unseen))
        assert sorted(listed(str(view))) == sorted(drawn(view._repr_svg_())) == known
        assert sorted(listed(str(game))) == sorted(drawn(game._repr_svg_())) == list(game.setup.cards)
        assert max(map(len, str(game).splitlines())) <= 80


@every_game_and_toy
def test_hidden_cards_change_neither_text_nor_svg_nor_pixels(setup):
    for game in islice(positions(Game(**setup, rounds=1, seed=2), policy=never_stopping), 0, None, 3):
        other = swap_hidden(game, 0)
        assert (render.text(other) != render.text(game)) == is_swapped(other, game)
        for draw in (render.text, render.svg, render.pixels):
            assert np.array_equal(draw(other.view(0)), draw(game.view(0)))


def test_a_game_shows_the_stock_from_its_top():
    game = Game(seed=3)
    assert listed(str(game).partition("top first:")[2].partition("Seat 0")[0]) == list(game.stock)
    assert drawn(render.svg(game))[-24:] == list(game.stock)


def test_text_and_picture_tell_the_round_mover_dealer_calls_and_yaku():
    view = after_koikoi().view(0)
    lines = str(view).splitlines()
    assert lines[0] == "Koi-Koi, round 1 of 6. Seat 1 to play a card."
    assert {
        "  hand     8 hidden cards",
        "Stock      23 cards",
        "Seat 0: 0 points, dealer, koi-koi",
        "  lights   [28 Aug moon]",
        "  animals  [29 Aug geese] [32 Sep sake cup]",
        "  yaku     tsukimi 5",
    } <= set(lines)
    words = {
        "Koi-Koi, round 1 of 6",
        "Seat 1 to play a card",
        "dealer",
        "koi-koi",
        "tsukimi",
        "2 animals",
        "28",
    }
    assert words <= set(written(render.svg(view)))


def test_a_users_yaku_shows_under_its_name():
    rules = hanafuda_env.rules("koikoi", yaku={"moon's geese": {"cards": ["moon", "geese"], "points": 3}})
    view = after_koikoi(rules=rules).view(1)
    assert "tsukimi 5, moon's geese 3" in str(view)
    assert "moon's geese" in written(render.svg(view))


def test_a_finished_match_names_its_winner():
    game = play_out(Game(seed=4))
    assert f"Match over: Seat {game.winners[0]} won." in str(game)


def test_markup_in_a_name_stays_text_in_svg():
    svg = to_svg(draw_table(scene_of(Game(seed=0), ["<b>&", '"x"'])))
    assert {"<b>&", '"x"'} <= set(written(svg))


def test_svg_defines_just_the_cards_that_it_uses_each_once():
    svg = render.svg(Game(seed=0).view(0))
    ids = re.findall(r' id="([^"]+)"', svg)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([\w-]+)', svg)) <= set(ids)
    assert sum(name.startswith("card-") for name in ids) == 8 + 8 + 1
    assert len(svg) < 70_000


@every_game_and_toy
def test_pixels_keep_one_size_and_follow_the_match(setup):
    frames = [render.pixels(game.view(0)) for game in positions(Game(**setup, rounds=1, seed=5))]
    assert {(frame.shape, frame.dtype) for frame in frames} == {(frames[0].shape, np.dtype(np.uint8))}
    assert frames[0].shape[1:] == (800, 3)
    assert len({frame.tobytes() for frame in frames}) > 0.8 * len(frames)  # a planting is prepared unseen


def test_pixels_show_the_cards_art():
    moon = picture("moon").pixels()
    assert moon[56, 59].tolist() == [0xFF, 0xFD, 0xF6]
    assert moon[28, 32].tolist() == [0xD8, 0x2D, 0x1C]


def bounds(shape):
    if isinstance(shape, Face):
        return shape.x, shape.y, shape.x + shape.width, shape.y + card_height(shape.width)
    width = text_width(shape.text, shape.size)
    left = shape.x - width * {"start": 0, "middle": 0.5, "end": 1}[shape.anchor]
    return left, shape.y - 0.8 * shape.size, left + width, shape.y + 0.2 * shape.size


@pytest.mark.parametrize(("seats", "field", "captures"), [(2, 16, 32), (2, 24, 48), (7, None, 12)])
def test_nothing_overlaps_or_is_cut_off_on_a_crowded_table(seats, field, captures):
    scene = scene_of(Game(seed=0))
    seat = dataclasses.replace(
        scene.near,
        score=-1_000_000,
        notes=("dealer",),
        badges=("koi-koi x7",),
        captures=by_kind(range(captures), narrator_of(Game(seed=0))),
        yaku={f"{number}{'w' * 38}": 1000 for number in range(31)},
    )
    crowded = dataclasses.replace(
        scene, seats=(seat,) * seats, field=field and tuple(range(field)), pending=47
    )
    drawing = draw_table(crowded)
    boxes = [bounds(shape) for shape in drawing.shapes if isinstance(shape, Face | Label)]
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= drawing.width
        assert 0 <= top < bottom <= drawing.height
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@pytest.mark.parametrize(
    ("cards", "ids"),
    [
        (None, list(range(48))),
        ("lights", [0, 8, 28, 40, 44]),
        (["Sake Cup", 3, "August", "moon"], [32, 3, 28, 29, 30, 31]),
        (np.array([5, 1]), [5, 1]),
        (0, [0]),
        ([], []),
    ],
)
def test_picture_takes_ids_names_and_groups_in_the_order_given(cards, ids):
    svg = picture(cards)._repr_svg_()
    assert drawn(svg) == ids
    assert set(map(str, ids)) <= set(written(svg))


@pytest.mark.parametrize(
    ("cards", "message"),
    [("mon", "Did you mean 'moon'"), ([48], "0 to 47"), (1.5, "0 to 47"), ({1: 2}, "0 to 47")],
)
def test_picture_refuses_what_is_no_card(cards, message):
    with pytest.raises(HanafudaError, match=message):
        picture(cards)


def test_a_picture_saves_as_svg_or_png_only(tmp_path):
    view = Game(seed=0).view(0)
    picture(view).save(tmp_path / "table.svg")
    picture(view).save(str(tmp_path / "table.PNG"))
    assert (tmp_path / "table.svg").read_text() == render.svg(view)
    with Image.open(tmp_path / "table.PNG") as image:
        assert (image.format, image.width) == ("PNG", 1600)
    with pytest.raises(HanafudaError, match=r"ends in \.svg or \.png"):
        picture(view).save(tmp_path / "table.jpg")


def test_show_colours_the_text_only_on_a_terminal(capsys, monkeypatch):
    view = after_koikoi().view(0)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    render.show(view)
    assert capsys.readouterr().out == f"{view}\n\n"

    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    render.show(view)
    assert "48;5;220m28 Aug moon" in terminal.getvalue()
    assert re.sub("\x1b.*?m", "", terminal.getvalue()) == f"{view}\n\n"


def test_show_displays_the_picture_in_jupyter(monkeypatch):
    shown, view = [], Game(seed=0).view(0)
    shell = SimpleNamespace(kernel=object())
    ipython = SimpleNamespace(get_ipython=lambda: shell, display=SimpleNamespace(display=shown.append))
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    render.show(view)
    assert [one._repr_svg_() for one in shown] == [render.svg(view)]


def test_text_and_svg_need_no_drawing_library():
    code = (
        "import sys, hanafuda_env; game = hanafuda_env.Game(); str(game); game._repr_svg_();"
        "print(sorted({'PIL', 'resvg_py', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
