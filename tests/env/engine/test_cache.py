"""What a fresh process imports and compiles."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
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
from hanafuda_env.engine.cache import source_stamp

print(source_stamp("hanafuda_env"), source_stamp("hanafuda_agents"))
"""

CALLER = """
from hanafuda_env.engine.jit import kernel
from toy.callee import number

@kernel
def answer(factor=1):
    return factor * number()
"""

CALLEE = """
from hanafuda_env.engine.jit import compiled
from toy.constants import NUMBER

@compiled
def number():
    return NUMBER
"""

TWO_RECORDS = """
import numpy
from hanafuda_env.engine.jit import compiled, kernel
from numba import boolean
from numba.core import cgutils
from numba.extending import intrinsic

@intrinsic
def never_inline(_):
    def generate(context, builder, *_):
        builder.function.attributes.add("noinline")
        return cgutils.true_bit
    return boolean(), generate

@compiled
def x_of(record):
    never_inline()
    return record.x

@kernel
def first_x(records):
    return x_of(records[0])

def read(fields):
    return first_x(numpy.array([(1, 2)], [(name, "i8") for name in fields]))
"""


def run(code, folder, **variables):
    environment = (
        os.environ
        | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "agents")]), "PYTHONDONTWRITEBYTECODE": "1"}
        | variables
    )
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_and_stepping_does_not_import_torch(tmp_path):
    assert run(FIRST_STEPS, tmp_path).stdout.strip() == "[]"


@pytest.fixture
def ask(tmp_path):
    """In a new process, a kernel's answer with a constant of another file, and whether it had to compile."""
    package = tmp_path / "toy"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)

    def ask(number=None, factor="", before="pass"):
        if number is not None:
            (package / "constants.py").write_text(f"NUMBER = {number}")
        code = f"{before}; import numpy; from toy.caller import answer; print(answer({factor}))"
        done = run(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        return float(done.stdout), "compiling" in done.stderr

    return ask


def test_the_cache_is_used_until_a_constant_in_another_file_changes_or_it_is_damaged(ask, tmp_path):
    assert [ask(1), ask(1), ask(2)] == [(1, True), (1, False), (2, True)]
    (stored,) = tmp_path.rglob("*.nbc")  # that of the earlier source is gone
    stored.write_bytes(stored.read_bytes()[:-100] + bytes(100))
    assert [ask(2), ask(2)] == [(2, True), (2, False)]


@pytest.mark.skipif(os.name != "posix", reason="It limits the size of files.")
def test_a_failed_write_does_not_bring_back_old_code(ask, tmp_path):
    small_files = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))"
    assert [ask(1), ask(2, before=small_files), ask(2)] == [(1, True), (2, True), (2, True)]
    assert list(tmp_path.rglob("*.tmp")) == []


def test_processes_that_save_one_kernel_for_different_types_at_once_all_keep_theirs(ask):
    factors = {"numpy.int8(2)": 6, "0.5": 1.5, "numpy.float32(0.25)": 0.75}
    ask(3)
    with ThreadPoolExecutor(len(factors)) as pool:
        for compiles in (True, False):
            found = list(pool.map(lambda factor: ask(factor=factor), factors))
            assert found == [(answer, compiles) for answer in factors.values()]


def test_two_games_code_cached_by_two_processes_stays_apart_in_a_third(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "__init__.py").write_text(TWO_RECORDS)
    codes = [
        f"import toy; print({calls})"
        for calls in ("toy.read('xy')", "toy.read('yx')", "toy.read('xy'), toy.read('yx')")
    ]
    printed = [run(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")).stdout.split() for code in codes]
    assert printed == [["1"], ["2"], ["1", "2"]]


def test_without_numbas_compiler_a_game_is_refused_with_the_reason(tmp_path):
    code = "import hanafuda_env as h\ntry: h.Game()\nexcept h.HanafudaError as error: print(error)"
    assert "NUMBA_DISABLE_JIT is set" in run(code, tmp_path, NUMBA_DISABLE_JIT="1").stdout


@pytest.mark.parametrize("name", ["games/hachihachi/state.py", "cards.py", "core/layouts.py", "cards.toml"])
def test_an_edit_of_any_source_file_changes_the_stamp_of_each_package_above_it(name, tmp_path):
    skipped = shutil.ignore_patterns("__pycache__", "art")
    copy = shutil.copytree(ROOT / "hanafuda_env", tmp_path / "hanafuda_env", ignore=skipped)
    before = run(STAMPS, tmp_path).stdout.split()
    with (copy / name).open("a") as file:
        file.write("# changed\n")
    assert set(run(STAMPS, tmp_path).stdout.split()).isdisjoint(before)
