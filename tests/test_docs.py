"""The manual's tables agree with the code, its examples run, and its links lead somewhere."""

import itertools
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_env.core.registry import GAMES, find_game
from hanafuda_env.engine.afterstates import COLUMNS
from hanafuda_env.support.schema import Schema
from hanafuda_training.config.schema import Config

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
ON_THE_FISHING_PAGE = ("gostop", "sakura", "hachihachi")


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def prose(path):
    """A page's text, or that of a notebook's Markdown cells."""
    text = path.read_text("utf-8")
    if path.suffix != ".ipynb":
        return text
    return "\n".join(
        "".join(one["source"]) for one in json.loads(text)["cells"] if one["cell_type"] == "markdown"
    )


def game_pages(game):
    return page(f"games/{game}") + (page("games/fishing") if game in ON_THE_FISHING_PAGE else "")


def row(*cells):
    return "|" + "".join(f" {cell} |" if cell != "" else " |" for cell in cells)


def missing(rows, text):
    return [one for one in rows if one not in text.splitlines()]


def span(first, last):
    return f"{first}" if first == last else f"{first}-{last}"


def about_any_seat(field):
    """A field's description, less the number of the opponent that it is about."""
    name, meaning = (re.sub(r"^opponent[_ ]\d(_|: )", "", text) for text in (field.name, field.meaning))
    return name, meaning, field.encoding


def layout_rows(layout):
    """The index table, with one row for an opponent's fields that repeat earlier ones."""
    described = [about_any_seat(field) for field in layout.fields]

    def repeated_for(field):
        is_first = layout.fields[described.index(about_any_seat(field))] is field
        return None if is_first else field.name.split("_")[1]

    for opponent, group in itertools.groupby(layout.fields, repeated_for):
        fields = list(group)
        if opponent:
            first, last = fields[0].name, fields[-1].name
            index = span(layout[first].start, layout[last].stop - 1)
            yield row(index, f"`{first}` to `{last}`", f"the same for opponent {opponent}", "as above")
            continue
        for field in fields:
            index = span(layout[field.name].start, layout[field.name].stop - 1)
            yield row(index, f"`{field.name}`", field.meaning, field.encoding)


def codebook_rows(codebook):
    """The game's own columns, with one row for neighbours that mean the same."""
    column, code = len(COLUMNS), 0
    for meaning, group in itertools.groupby(codebook.codes, lambda one: one.meaning):
        sizes = {f"`{one.name}`": one.patterns for one in group}
        names, codes = ", ".join(sizes), span(code, code + sum(sizes.values()) - 1)
        if "`january`" in sizes:
            usual, *_, november, december = sizes.values()
            assert list(sizes.values()) == [usual] * 10 + [november, december]
            names, codes = "`january` to `december`", f"{codes} (ten of {usual}, {november}, {december})"
        yield row(span(column, column + len(sizes) - 1), names, f"{codes}: {meaning}")
        column, code = column + len(sizes), code + sum(sizes.values())


def sizes_row(game):
    plain, critic, extended = (
        hanafuda_env.layout(game, **which) for which in ({}, {"hidden": True}, {"version": 1})
    )
    spec, afterstates = find_game(game), extended.fields[-1]
    assert extended.fields[:-1] == plain.fields == critic.fields[: len(plain)]
    shape = afterstates.encoding.removesuffix(" whole numbers")
    name = f"[{spec.title}](../games/{game}.md#the-observation)"
    return row(name, plain.size, critic.size, extended.size, shape, spec.lead_unit)


def config_keys(model=Config, section=""):
    """Each key's section, name, default, range and meaning."""
    for name, field in model.model_fields.items():
        if isinstance(field.default, Schema):
            yield from config_keys(type(field.default), name)
            continue
        default = "the game's" if field.default is None else f"`{json.dumps(field.default)}`"
        limits = [getattr(rule, end) for end in ("ge", "le") for rule in field.metadata if hasattr(rule, end)]
        yield section, name, default, " to ".join(f"{limit:,}" for limit in limits), field.description


def config_tables():
    """The keys that one section has, and those that several have, with a column of defaults for each."""
    defaults = defaultdict(dict)
    for section, name, default, limits, meaning in config_keys():
        defaults[name, limits, meaning][section] = default
    own = [
        row(f"`{section}.{name}`" if section else f"`{name}`", default, limits, meaning)
        for section, name, default, limits, meaning in config_keys()
        if len(defaults[name, limits, meaning]) == 1
    ]
    common = {key: by_section for key, by_section in defaults.items() if len(by_section) > 1}
    sections = list(dict.fromkeys(itertools.chain(*common.values())))
    shared = [
        row("Key", *(f"`[{section}]`" for section in sections), "Range", "Meaning"),
        "|---" * (len(sections) + 3) + "|",
    ]
    for (name, limits, meaning), by_section in common.items():
        shared.append(row(f"`{name}`", *(by_section.get(one, "") for one in sections), limits, meaning))
    return "\n".join(own), "\n".join(shared)


@pytest.mark.parametrize("game", GAMES)
def test_a_games_page_has_its_observation_and_its_afterstates(game):
    assert missing(layout_rows(hanafuda_env.layout(game)), game_pages(game)) == []
    assert "\n".join(codebook_rows(find_game(game).codebook)) in page(f"games/{game}")


@pytest.mark.parametrize("game", GAMES)
def test_the_page_on_observations_has_what_the_games_share(game):
    critic_only = hanafuda_env.layout(game, hidden=True).fields[len(hanafuda_env.layout(game)) :]
    rows = [sizes_row(game), *str(find_game(game).codebook).splitlines()[: 2 + len(COLUMNS)]]
    for field in critic_only:
        name, meaning = (re.sub(r"(?<=opponent[_ ])\d", "N", text) for text in (field.name, field.meaning))
        rows.append(row(f"`{name}`", meaning, field.encoding))
    assert missing(rows, page("reference/observations")) == []


@pytest.mark.parametrize("game", GAMES)
def test_every_kind_of_event_is_described(game):
    text = game_pages(game) + page("reference/environments")
    tables = re.findall(r"^\| Event `kind` \|.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    kinds = "".join(line.split("|")[1] for table in tables for line in table.splitlines())
    assert [kind for kind in find_game(game).events if f"`{kind}`" not in kinds] == []


@pytest.mark.parametrize("game", GAMES)
def test_a_games_page_names_its_phases_options_and_yaku(game):
    rules = hanafuda_env.rules(game).to_dict()
    names = *find_game(game).phases, *rules.keys() - {"preset"}, *rules.get("yaku", ())
    assert [name for name in names if f"`{name}`" not in game_pages(game)] == []


def test_the_config_tables_are_the_config():
    assert [table for table in config_tables() if table not in page("reference/training")] == []


def test_the_citation_is_of_this_version():
    assert f"version: {hanafuda_env.__version__}" in (ROOT / "CITATION.cff").read_text("utf-8").splitlines()


def test_the_bots_default_budgets_are_as_stated():
    assert f"`simulations={hanafuda_agents.load('hard').simulations}`" in page("reference/agents")
    assert f"`nodes={hanafuda_agents.load('nightmare').nodes}`" in page("reference/agents")
    assert f"`simulations={hanafuda_agents.load('master').simulations}`" in page("reference/agents")


def page_id(path):
    return f"{path.parent.name}-{path.stem}" if path.parent != ROOT else path.stem


def examples():
    for path in PAGES:
        if path.stem == "add-a-game":  # its blocks make one module, which has tests of its own
            continue
        for number, code in enumerate(re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)):
            yield pytest.param(code, id=f"{page_id(path)}-{number}")


@pytest.mark.parametrize("code", list(examples()))
def test_an_example_runs_by_itself(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(code, names)
    assert names.keys() & {"hanafuda_env", "hanafuda_agents", "hanafuda_training", "gymnasium"}


@pytest.mark.parametrize("path", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=page_id)
def test_links_lead_to_files_and_headings(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path)):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


@pytest.mark.parametrize("path", [path for path in PAGES if path.stem != "add-a-game"], ids=page_id)
def test_the_source_paths_that_a_page_names_exist(path):
    folders = "agents|app|benchmarks|configs|docs|examples|hanafuda_env|notebooks|scripts|tests|training"
    named = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.-]*[\w/]", path.read_text("utf-8"))
    placeholders = [one for one in named if re.search(r"\b[A-Z]{3,}\b", one)]  # as in benchmarks/NAME.py
    assert [one for one in named if one not in placeholders and not (ROOT / one).exists()] == []
