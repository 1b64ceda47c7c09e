"""What users wrote against a release, and what they pickled with it, keeps working."""

import importlib
import pickle
import re
import zipfile
from pathlib import Path

import pytest

from tests.releases.pickled import OBJECTS

ROOT = Path(__file__).parents[2]
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/pickles.zip"))


def stored_pickles():
    for release in RELEASES:
        with zipfile.ZipFile(release / "pickles.zip") as archive:
            for name in archive.namelist():
                yield pytest.param(name, archive.read(name), id=f"{release.name}-{name}")


def manual_examples():
    for release in RELEASES:
        text = (release / "manual-examples.md").read_text("utf-8")
        for title, code in re.findall(r"## (.*?)\n\n```python\n(.*?)```", text, re.DOTALL):
            yield pytest.param(code, id=f"{release.name}-{title}")


@pytest.mark.parametrize(("name", "stored"), list(stored_pickles()))
def test_a_pickle_goes_on_as_a_new_object_does(name, stored, tmp_path, monkeypatch):
    make, use = OBJECTS[name]
    monkeypatch.chdir(ROOT)
    old, new = pickle.loads(stored), make()
    monkeypatch.chdir(tmp_path)
    assert type(old) is type(new)
    assert use(old) == use(new)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_every_module_path_can_be_imported(release):
    names = (release / "modules.txt").read_text().split()
    assert [importlib.import_module(name).__name__ for name in names] == names


@pytest.mark.parametrize("code", list(manual_examples()))
def test_an_example_of_the_manual_runs_unedited(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(code, names)
    assert names.keys() & {"hanafuda_env", "hanafuda_agents", "hanafuda_training", "gymnasium"}
