"""Importing this registers each game with OpenSpiel, as `hanafuda_koikoi` and so on.

docs/reference/libraries.md describes the games and their states.
"""

from hanafuda_env.core.registry import GAMES
from hanafuda_env.support.errors import from_extra

__all__ = ["state_from"]

from_extra("pyspiel", "openspiel")

from hanafuda_env.openspiel.games import register, state_from  # noqa: E402 (after the check for the extra)

for _name in GAMES:
    register(_name)
