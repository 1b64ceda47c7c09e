"""The games and agents that a client may name. No name from a client reaches `load` or the file system."""

import functools
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import hanafuda_agents
from hanafuda_agents.loading import SHIPPED, display_name
from hanafuda_agents.networks.run_checkpoints import LATEST
from hanafuda_agents.players.equilibrium import Equilibrium
from hanafuda_app.web.limits import MAX_CHECKPOINTS
from hanafuda_app.web.messages import Settings
from hanafuda_app.web.rulebook import rulebook
from hanafuda_env import Game, HanafudaError, HanafudaNotice
from hanafuda_env.cards import DECK
from hanafuda_env.core.registry import GAMES, find_game
from hanafuda_env.core.setup import Setup, make_setup, player_counts
from hanafuda_env.support.errors import one_of, printable, unknown

AGENTS = {
    "easy": "A good first opponent. It goes by the odds, and does not look ahead.",
    "hard": "It plays thousands of continuations in its head before each move.",
    "nightmare": "It cheats: it sees everybody's cards, and the order of the stock.",
    "champion": "A network that taught itself by playing. It is about as strong as hard, and moves at once.",
    "master": "The champion, with a search on top. It also gives the hints.",
}
CHECKPOINT = "checkpoint:"


def _read_folder(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise HanafudaError(f"There is no folder of checkpoints at {folder}.")
    paths = sorted(
        {*folder.glob("*.safetensors"), *folder.glob(f"*/{LATEST}")} - {folder / "resume.safetensors"}
    )
    if len(paths) > MAX_CHECKPOINTS:
        raise HanafudaError(f"{folder} holds {len(paths)} checkpoints; the limit is {MAX_CHECKPOINTS}.")
    found = {}
    for path in paths:
        name = CHECKPOINT + printable(display_name(str(path.absolute())))
        try:
            agent = hanafuda_agents.load(path)
        except HanafudaError as error:
            warnings.warn(f"One checkpoint is not on offer. {error}", HanafudaNotice, stacklevel=1)
            continue
        name += ".safetensors" * (name in found)  # a file beside a run of the same name
        agent.name, found[name] = name.removeprefix(CHECKPOINT), agent
    return found


def _table(setup: Setup) -> dict[str, Any]:
    return {
        "game": setup.spec.name,
        "players": setup.players,
        "rules": setup.rules.name,
        "rounds": setup.rounds,
    }


def _needs(agent: Any) -> dict[str, Any]:
    """The settings that it is bound to. A network plays under any rules of its game."""
    own = _table(agent.trained_for)
    return own if isinstance(agent, Equilibrium) else {key: own[key] for key in ("game", "players")}


def _describe(game: str) -> dict[str, Any]:
    spec = find_game(game)
    views = {preset: Game(game, preset, seed=0).view(0) for preset in spec.presets}
    presets = {
        preset: {
            "players": player_counts(spec, view.rules),
            "rounds": view.rounds,
            "guide": list(spec.narrator.guide(view)),
            **rulebook(view),
        }
        for preset, view in views.items()
    }
    words = {"title": spec.title, "primer": spec.narrator.primer, "guide_name": spec.narrator.guide_name}
    return {**words, "players": spec.players, "presets": presets}


class Catalogue:
    """The games, the built-in agents, and the checkpoints in a folder."""

    def __init__(self, checkpoints: Path | None) -> None:
        self.checkpoints = {} if checkpoints is None else _read_folder(checkpoints)

    def opponents(self, setup: Setup) -> list[str]:
        """The names of the agents that can play this setup."""
        table = _table(setup).items()
        return [
            *AGENTS,
            *(name for name, agent in self.checkpoints.items() if _needs(agent).items() <= table),
        ]

    def check(self, asked: Settings) -> tuple[Settings, Setup]:
        """The settings with every default filled in, and their setup. An unlisted name is refused."""
        spec = find_game(asked.game)
        preset = spec.presets[0] if asked.rules is None else one_of("preset", asked.rules, spec.presets)
        setup = make_setup(spec.name, preset, asked.players, asked.rounds)
        for name in (asked.opponent, asked.opponent if asked.watched is None else asked.watched):
            if name not in self.opponents(setup):
                raise unknown("opponent", name, self.opponents(setup))
            if name in SHIPPED:
                spec.require_afterstates()
            elif name in AGENTS:
                spec.require_strategy()
        filled = {"game": spec.name, "rules": preset, "players": setup.players, "rounds": setup.rounds}
        return asked.model_copy(update=filled), setup

    @functools.cached_property
    def description(self) -> dict[str, Any]:
        checkpoints = [{"name": name, **_needs(agent)} for name, agent in self.checkpoints.items()]
        games = {game: _describe(game) for game in GAMES}
        agents = {"agents": list(AGENTS), "about_agents": AGENTS, "checkpoints": checkpoints}
        return {"cards": [*map(asdict, DECK)], "games": games, **agents}
