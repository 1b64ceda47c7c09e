"""`hanafuda arena`: a round robin between agents."""

import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanafuda_app.commands.common.options import (
    AGENTS,
    ClusterOption,
    GameOption,
    PlayersOption,
    RoundsOption,
    RulesOption,
)


def arena(
    agents: Annotated[list[str], Argument(help=f"Two or more of: {AGENTS}.")],
    game: GameOption = "koikoi",
    rules: RulesOption = None,
    players: PlayersOption = None,
    rounds: RoundsOption = None,
    seed: Annotated[int, Option(metavar="S", help="Gives the deals and the agents' choices.")] = 0,
    matches: Annotated[
        int | None, Option(metavar="N", help="Matches a seating: 200, or with --decide at most 200,000.")
    ] = None,
    luck_adjusted: Annotated[
        bool, Option("--luck-adjusted", help="Also give win rates without the luck of the cards.")
    ] = False,
    decide: Annotated[
        float | None,
        Option(metavar="MARGIN", help="Play until one is better, or they are level within this, as in 0.01."),
    ] = None,
    mixed: Annotated[
        bool, Option("--mixed", help="Seat different agents at a table of three or more.")
    ] = False,
    one_way: Annotated[
        bool, Option("--one-way", help="At a table of three or more, only the first of a pair plays alone.")
    ] = False,
    workers: Annotated[int | None, Option(metavar="N", help="Processes; by default one a core.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Keep every match in this file.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the record, or extend it.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of tables.")] = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the pairs to this CSV file.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the cross-table: PNG, SVG or PDF.")
    ] = None,
    cluster: ClusterOption = None,
) -> None:
    """Play a round robin, every deal from every seat."""
    import hanafuda_agents
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.commands.common.output import console, output_to_stderr

    advice = "Add --resume to go on from the record." if record else ""
    with exit_on_error(advice), output_to_stderr():  # an agent may print
        _check_outputs(record, csv, plot)
        results = hanafuda_agents.arena(
            agents,
            game,
            rules,
            players=players,
            rounds=rounds,
            matches=matches,
            seed=seed,
            luck_adjusted=luck_adjusted,
            decide=decide,
            mixed=mixed,
            one_way=one_way,
            workers=workers,
            record=record,
            resume=resume,
            progress=True,
            cluster=cluster,
        )
    if as_json:
        print(json.dumps(results.to_dict(), indent=2))
    else:
        console().print(results)
    with exit_on_error():
        if csv:
            results.to_csv(csv)
        if plot:
            results.plot(plot)


def _check_outputs(record: Path | None, csv: Path | None, plot: Path | None) -> None:
    """Before the matches, so that none is played in vain."""
    from hanafuda_agents.tournament.plots import check_suffix
    from hanafuda_env import HanafudaError
    from hanafuda_env.support.files import as_path, check_writable

    named = [os.path.realpath(as_path(path)) for path in (record, csv, plot) if path]
    if len(set(named)) < len(named):
        raise HanafudaError("--record, --csv and --plot each need a file of their own.")
    if plot:
        check_suffix(plot)
    for path in filter(None, (csv, plot)):
        check_writable(as_path(path))
