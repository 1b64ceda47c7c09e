"""`hanafuda play`: one match in the terminal, against an agent."""

from pathlib import Path
from typing import Annotated

from typer import Option

from hanafuda_app.commands.common.options import AGENTS, GameOption, PlayersOption, RoundsOption, RulesOption


def play(
    against: Annotated[str, Option(metavar="AGENT", help=f"One of: {AGENTS}.")] = "easy",
    game: GameOption = "koikoi",
    rules: RulesOption = None,
    players: PlayersOption = None,
    rounds: RoundsOption = None,
    seed: Annotated[int | None, Option(metavar="S", help="Gives the deals; random by default.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Add the match to this file.")] = None,
    no_review: Annotated[bool, Option("--no-review", help="Leave out the review at the end.")] = False,
) -> None:
    """Play against a bot or a checkpoint in the terminal."""
    import hanafuda_agents
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.records.autosave import Autosave
    from hanafuda_app.terminal.play_loop import play_match
    from hanafuda_env import Game
    from hanafuda_env.support.seeds import derive_seed, resolve_seed

    with exit_on_error():
        seed = resolve_seed(seed)
        match = Game(game, rules, players, rounds, seed)
        opponent = hanafuda_agents.load(against, seed=derive_seed(seed, "opponent"))
        opponent.prepare_for_setup(match.setup)
        autosave = None if record is None else Autosave(record)
        play_match(match, opponent, seed=seed, autosave=autosave, with_review=not no_review)
