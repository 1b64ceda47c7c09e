"""What a fresh process imports and compiles."""

import os
import subprocess
import sys
from pathlib import Path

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

CALLER = """
from hanafuda_env.engine.jit import kernel
from toy.callee import number

@kernel
def answer():
    return number()
"""

CALLEE = """
from hanafuda_env.engine.jit import compiled

@compiled
def number():
    return {}
"""


def run(code, folder, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"} | variables
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_and_stepping_does_not_import_torch(tmp_path):
    assert run(FIRST_STEPS, tmp_path).stdout.strip() == "[]"


def test_the_cache_is_used_until_another_compiled_file_changes_or_it_is_damaged(tmp_path):
    package, cache = tmp_path / "toy", tmp_path / "cache"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)

    def answer_and_whether_it_compiled(number):
        (package / "callee.py").write_text(CALLEE.format(number))
        done = run("from toy.caller import answer; print(answer())", tmp_path, NUMBA_CACHE_DIR=str(cache))
        return int(done.stdout), "compiling" in done.stderr

    assert answer_and_whether_it_compiled(1) == (1, True)
    assert answer_and_whether_it_compiled(1) == (1, False)
    assert answer_and_whether_it_compiled(2) == (2, True)
    (index,) = cache.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:30])
    assert answer_and_whether_it_compiled(2) == (2, True)
