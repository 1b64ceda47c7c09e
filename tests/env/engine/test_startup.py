"""What a fresh process imports and compiles."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hanafuda_env

ROOT = Path(hanafuda_env.__file__).parent.parent

FIRST_STEPS = """
import sys
import hanafuda_env

env = hanafuda_env.env()
env.reset(seed=0)
env.step(env.game.view(env.game.player).legal_actions()[0])
batch = hanafuda_env.vector(num_envs=2)
batch.step(batch.sample_actions())
print([name for name in ("torch", "hanafuda_agents") if name in sys.modules])
"""

STAMPS = """
from hanafuda_env.engine.jit import _source_stamp

print(_source_stamp("hanafuda_env"), _source_stamp("hanafuda_agents"))
"""

CALLER = """
from hanafuda_env.engine.jit import kernel
from toy.callee import number

@kernel
def answer():
    return number()
"""

CALLEE = """
from hanafuda_env.engine.jit import compiled
from toy.constants import NUMBER

@compiled
def number():
    return NUMBER
"""


def run(code, folder, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"} | variables
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_and_stepping_does_not_import_torch(tmp_path):
    assert run(FIRST_STEPS, tmp_path).stdout.strip() == "[]"


def test_the_cache_is_used_until_a_constant_in_another_file_changes_or_it_is_damaged(tmp_path):
    package, cache = tmp_path / "toy", tmp_path / "cache"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)

    def answer_and_whether_it_compiled(number):
        (package / "constants.py").write_text(f"NUMBER = {number}")
        done = run("from toy.caller import answer; print(answer())", tmp_path, NUMBA_CACHE_DIR=str(cache))
        return int(done.stdout), "compiling" in done.stderr

    assert answer_and_whether_it_compiled(1) == (1, True)
    assert answer_and_whether_it_compiled(1) == (1, False)
    assert answer_and_whether_it_compiled(2) == (2, True)
    (index,) = cache.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:30])
    assert answer_and_whether_it_compiled(2) == (2, True)


@pytest.mark.parametrize("name", ["games/hachihachi/state.py", "cards.toml"])
def test_an_edit_of_any_source_file_changes_the_stamp_of_each_package_above_it(name, tmp_path):
    skipped = shutil.ignore_patterns("__pycache__", "art")
    copy = shutil.copytree(ROOT / "hanafuda_env", tmp_path / "hanafuda_env", ignore=skipped)
    before = run(STAMPS, tmp_path).stdout.split()
    with (copy / name).open("a") as file:
        file.write("# changed\n")
    assert set(run(STAMPS, tmp_path).stdout.split()).isdisjoint(before)
