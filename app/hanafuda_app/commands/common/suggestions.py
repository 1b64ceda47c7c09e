"""The parts of a command line that a subcommand suggests running next."""

import os
import shutil
import sys
from pathlib import Path

from hanafuda_env.core.registry import find_game
from hanafuda_env.support.errors import shell_word


def program_path(program: str) -> str:
    """A program of this environment as the user can type it, also if the environment is not active."""
    path = Path(sys.executable).with_name(program)
    on_path = str(path.parent) in os.environ.get("PATH", "").split(os.pathsep)
    if on_path or not shutil.which(program, path=path.parent):
        return program
    return shell_word(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def game_flags(game: str, players: int | None) -> list[str]:
    """--game and --players, each only where it differs from its default."""
    usual = players in (None, find_game(game).players[0])
    return ["--game", game] * (game != "koikoi") + ["--players", str(players)] * (not usual)
