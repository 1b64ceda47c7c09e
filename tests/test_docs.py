"""The manual's tables agree with the code, its examples run, and its links lead somewhere."""

import json
import re
from pathlib import Path

import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_env.core.registry import GAMES, find_game
from hanafuda_env.support.schema import Schema
from hanafuda_training.config.schema import Config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    folder = "games" if name in GAMES else "reference"
    return (ROOT / "docs" / folder / f"{name}.md").read_text("utf-8")


def config_rows(model=Config, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default, Schema):
            yield from config_rows(type(field.default), f"{name}.")
            continue
        default = "the game's" if field.default is None else f"`{json.dumps(field.default)}`"
        limits = [getattr(rule, end) for end in ("ge", "le") for rule in field.metadata if hasattr(rule, end)]
        span = " to ".join(f"{limit:,}" for limit in limits)
        yield f"| `{prefix}{name}` | {default} | {span} | {field.description} |"


def test_the_observation_tables_are_the_layouts():
    assert str(hanafuda_env.layout("koikoi")) in page("environments")
    assert set(str(hanafuda_env.layout("koikoi", hidden=True)).splitlines()) <= set(
        page("environments").splitlines()
    )


def test_the_afterstates_table_is_the_codebook():
    assert str(find_game("koikoi").codebook) in page("environments")
    assert str(hanafuda_env.layout("koikoi", version=1)).splitlines()[-1] in page("environments")


def test_every_kind_of_event_is_described():
    table = page("environments").split("### Events")[1].split("###")[0]
    assert [kind for kind in find_game("koikoi").events if f"`{kind}`" not in table] == []


@pytest.mark.parametrize("game", [game for game in GAMES if game != "koikoi"])
def test_a_games_page_has_its_tables_and_names_its_phases_events_and_options(game):
    spec, text = find_game(game), page(game)
    layouts = [hanafuda_env.layout(game, **which) for which in ({}, {"hidden": True}, {"version": 1})]
    assert {line for layout in layouts for line in str(layout).splitlines()} <= set(text.splitlines())
    assert str(spec.codebook) in text
    rules = hanafuda_env.rules(game).to_dict()
    names = *spec.phases, *spec.events, *rules.keys() - {"preset"}, *rules.get("yaku", ())
    assert [name for name in names if f"`{name}`" not in text] == []


def test_the_config_table_is_the_config():
    assert "\n".join(config_rows()) in page("training")


def test_the_bots_default_budgets_are_as_stated():
    assert f"`simulations={hanafuda_agents.load('hard').simulations}`" in page("agents")
    assert f"`nodes={hanafuda_agents.load('nightmare').nodes}`" in page("agents")
    assert f"`simulations={hanafuda_agents.load('master').simulations}`" in page("agents")


def examples():
    for path in PAGES:
        if path.stem == "add-a-game":  # its blocks make one module, which has tests of its own
            continue
        for number, code in enumerate(re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)):
            yield pytest.param(code, id=f"{path.stem}-{number}")


@pytest.mark.parametrize("code", list(examples()))
def test_an_example_runs_by_itself(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(code, names)
    assert names.keys() & {"hanafuda_env", "hanafuda_agents", "hanafuda_training", "gymnasium"}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_links_lead_to_files_and_headings(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
