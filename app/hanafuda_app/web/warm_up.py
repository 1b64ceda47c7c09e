"""Compiling before the server takes its first request."""

from hanafuda_app.web.messages import position_message
from hanafuda_env import Game
from hanafuda_env.core.registry import GAMES

_ROUNDS = 12  # enough to reach the phases whose words need compiled code


def warm_up() -> None:
    """Compile or load all that the tables themselves call, which would otherwise stop every one of them."""
    for name in GAMES:
        game, phases = Game(name, rounds=_ROUNDS, seed=0), set()
        while game.player is not None:
            if game.phase not in phases:
                phases.add(game.phase)
                position_message(game.view(game.player), [""] * game.players, 0, False)
            game.step(game.legal_actions()[-1])
