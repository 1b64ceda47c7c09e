"""The game that docs/guide/add-a-game.md builds, taken from that page's code."""

import functools
import hashlib
import re
import sys
import types
from pathlib import Path
from unittest import mock

import gymnasium

from hanafuda_env.engine import state

NAME, ID = "minnow", "Minnow-v0"
PAGE = Path(__file__).parents[1] / "docs" / "guide" / "add-a-game.md"
SOURCE = "\n\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))


@functools.cache
def load():
    """Do all that the new file and its line of GAMES would, but for adding that line."""
    import hanafuda_agents  # noqa: F401 (registers the Gymnasium environments)
    from hanafuda_env.openspiel.games import register

    # The compile cache's stamp does not cover the page, so the state's type is made to change with it.
    mark, state_dtype = (hashlib.sha256(SOURCE.encode()).hexdigest()[:8], "i8"), state.state_dtype
    module = sys.modules[f"hanafuda_env.games.{NAME}"] = types.ModuleType(f"hanafuda_env.games.{NAME}")
    with mock.patch.object(state, "state_dtype", lambda seats, own: state_dtype(seats, [*own, mark])):
        exec(compile(SOURCE, str(PAGE), "exec"), vars(module))
    register(NAME)
    usual = gymnasium.spec("KoiKoi-v0")
    gymnasium.register(
        ID, usual.entry_point, vector_entry_point=usual.vector_entry_point, kwargs={"game": NAME}
    )
