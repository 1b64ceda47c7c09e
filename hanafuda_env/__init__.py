"""Hanafuda games and their reinforcement-learning environments. The names below are the public ones."""

import pettingzoo

import hanafuda_compat  # noqa: F401 (keeps earlier releases' module paths)
from hanafuda_env.cards import card, card_name
from hanafuda_env.core.events import Event
from hanafuda_env.core.game import Game
from hanafuda_env.core.records import Record, read_records
from hanafuda_env.core.registry import GAMES as _GAMES
from hanafuda_env.core.rules import Rules, rules
from hanafuda_env.core.setup import layout, yaku
from hanafuda_env.core.view import View
from hanafuda_env.data.dataframes import decision_table, round_table
from hanafuda_env.envs import worlds as _worlds  # noqa: F401 (it serves View.worlds)
from hanafuda_env.envs.aec import env
from hanafuda_env.envs.batch import vector
from hanafuda_env.envs.matches import Step
from hanafuda_env.render.pictures import picture
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice
from hanafuda_env.version import __version__

__all__ = [
    "Event",
    "Game",
    "HanafudaError",
    "HanafudaNotice",
    "Record",
    "Rules",
    "Step",
    "View",
    "__version__",
    "card",
    "card_name",
    "decision_table",
    "env",
    "layout",
    "picture",
    "read_records",
    "round_table",
    "rules",
    "vector",
    "yaku",
]

for _name, _id in _GAMES.items():
    pettingzoo.register("aec", f"hanafuda/{_id}", entry_point="hanafuda_env:env", kwargs={"game": _name})
