from pathlib import Path

import pytest
import tomli_w

from hanafuda_env.support.errors import EXCERPT
from tests.training.support import TINY

FAULTY = """
class Raises(Agent):
    def choose(self, view):
        raise RuntimeError("no\\nidea")
class Interrupts(Agent):
    def choose(self, view):
        raise KeyboardInterrupt
"""


@pytest.fixture
def inputs(write_module):
    """Sound and faulty things to name in a command."""
    write_module("faulty", FAULTY)
    Path("tiny.toml").write_text(tomli_w.dumps(TINY))
    Path("broken.toml").write_text("steps = ")
    Path("cut.jsonl").write_text('{"format":1,"game":"koi')
    Path("folder").mkdir()


@pytest.fixture
def error_of(hanafuda, inputs):
    """Run a command that must fail with one message on standard error, and return it."""

    def run(line):
        status, out, errors = hanafuda(line)
        assert (status, out) == (1, "")
        assert errors.startswith("Error: ") and errors.count("\n") - errors.count(EXCERPT) == 1
        return errors

    return run
