"""The list of games. Each is a package in hanafuda_env.games that has a SPEC, and one line below."""

import importlib
import unicodedata

from hanafuda_env.core.spec import GameSpec
from hanafuda_env.support.errors import one_of

# The game's name, and its id in the PettingZoo and Gymnasium registries.
GAMES = {
    "koikoi": "KoiKoi-v0",
    "blumenkoenig": "Blumenkoenig-v0",
    "gardening": "Gardening-v0",
    "gostop": "GoStop-v0",
    "sakura": "Sakura-v0",
    "hachihachi": "HachiHachi-v0",
}


def find_game(name: object) -> GameSpec:
    if isinstance(name, str) and name not in GAMES:  # a title will do: Koi-Koi, Blumenkönig
        spelt = unicodedata.normalize("NFC", name).lower().replace("-", "").replace("ö", "oe")
        name = spelt if spelt.strip() in GAMES else name
    spec: GameSpec = importlib.import_module(f"hanafuda_env.games.{one_of('game', name, GAMES)}").SPEC
    return spec
