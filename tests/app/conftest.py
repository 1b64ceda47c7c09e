import io
import shlex
import sys

import pytest

from hanafuda_app.cli import main


@pytest.fixture
def hanafuda(write_module, monkeypatch, capsys):
    """Run a command in a folder of its own. Any exception but an exit would be a traceback."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(line, typed=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        with pytest.raises(SystemExit) as ending:
            main(shlex.split(line))
        return ending.value.code, *capsys.readouterr()

    return run
