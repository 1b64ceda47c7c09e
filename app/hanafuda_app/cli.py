"""The `hanafuda` command. Each subcommand imports what it needs, so that help is quick."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(
    help="Hanafuda for reinforcement learning: train agents, compare them, and play against them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

AGENTS = (
    "random, easy, hard, nightmare, champion, master, a checkpoint's path or module:attribute; "
    "options follow commas"
)

GameOption = Annotated[
    str, Option("--game", metavar="G", help="koikoi, gostop, sakura, hachihachi, blumenkoenig or gardening.")
]
RulesOption = Annotated[
    str | None, Option("--rules", metavar="R", help="A preset's name or a TOML file's path.")
]
PlayersOption = Annotated[
    int | None, Option("--players", metavar="N", help="Seats; by default the game's own.")
]
RoundsOption = Annotated[
    int | None, Option("--rounds", metavar="N", help="Rounds; by default the rules' own.")
]
RecordsArgument = Annotated[Path, Argument(help="A file of match records.")]
MatchOption = Annotated[int, Option("--match", metavar="N", help="Which of its matches, from 1.")]
OutOption = Annotated[
    Path | None, Option("--out", metavar="DIR", help="The run's folder; by default under runs/.")
]
SettingsOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the config, such as threads=4."),
]
ResumeOption = Annotated[bool, Option("--resume", help="Go on from the run's last checkpoint.")]
ClusterOption = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Work on this Ray cluster: HOST:PORT, or auto.")
]
RESUME_ADVICE = "Add --resume to go on from the last checkpoint."


def _show_version(asked: bool) -> None:
    if asked:
        from hanafuda_env import __version__

        print(f"hanafuda {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def train(
    config: Annotated[str, Argument(help="A TOML file, a bundled name such as quick, or a run's folder.")],
    out: OutOption = None,
    settings: SettingsOption = None,
    resume: ResumeOption = False,
    cluster: ClusterOption = None,
) -> None:
    """Train an agent by self-play, or from records."""
    from hanafuda_app.commands import reports

    with reports.guarded(RESUME_ADVICE):
        import hanafuda_training

        overrides = reports.read_settings(settings or [])
        reports.show_run(hanafuda_training.train(config, out, overrides, resume, cluster=cluster))


@app.command()
def sweep(
    configs: Annotated[list[str], Argument(help="One or more configs, or a sweep's folder to resume.")],
    grid: Annotated[
        list[str] | None,
        Option("--grid", metavar="KEY=V1,V2", help="Try each of these values, with each of the other keys'."),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Runs of each cell; 3 by default.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The sweep's folder; by default under runs/.")
    ] = None,
    settings: SettingsOption = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Runs at once; by default as many as fit.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Do only what the folder lacks.")] = False,
    cluster: ClusterOption = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")] = False,
) -> None:
    """Train over seeds and a grid of values, and report the means."""
    from hanafuda_app.commands import reports
    from hanafuda_app.commands import sweep as sweeping

    with reports.guarded("Add --resume to go on."):
        import hanafuda_training

        found = hanafuda_training.sweep(
            configs,
            out,
            reports.read_settings(settings or []),
            resume,
            grid=sweeping.read_grid(grid or []),
            seeds=seeds,
            workers=workers,
            cluster=cluster,
        )
        sweeping.show(found, as_json)
    if found.failures:
        raise typer.Exit(reports.FAILED)


@app.command()
def arena(
    agents: Annotated[list[str], Argument(help=f"Two or more of: {AGENTS}.")],
    game: GameOption = "koikoi",
    rules: RulesOption = None,
    players: PlayersOption = None,
    rounds: RoundsOption = None,
    seed: Annotated[int, Option(metavar="S", help="Gives the deals and the agents' choices.")] = 0,
    matches: Annotated[int, Option(metavar="N", help="Matches a pair, rounded up to whole rotations.")] = 200,
    workers: Annotated[int | None, Option(metavar="N", help="Processes; by default one a core.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Keep every match in this file.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the matches in the record.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of tables.")] = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the pairs to this CSV file.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the cross-table: PNG, SVG or PDF.")
    ] = None,
    cluster: ClusterOption = None,
) -> None:
    """Play a round robin, every deal from every seat."""
    import hanafuda_agents
    from hanafuda_app.commands import reports

    advice = "Add --resume to go on from the record." if record else ""
    with reports.guarded(advice), reports.output_to_stderr():  # an agent may print
        reports.check_outputs(record, csv, plot)
        results = hanafuda_agents.arena(
            agents,
            game,
            rules,
            players=players,
            rounds=rounds,
            matches=matches,
            seed=seed,
            workers=workers,
            record=record,
            resume=resume,
            progress=True,
            cluster=cluster,
        )
    if as_json:
        print(json.dumps(results.to_dict(), indent=2))
    else:
        reports.console().print(results)
    with reports.guarded():
        if csv:
            results.to_csv(csv)
        if plot:
            results.plot(plot)


@app.command()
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
    from hanafuda_app.commands import play as table
    from hanafuda_app.commands import reports

    with reports.guarded():
        table.play(
            against=against,
            game=game,
            rules=rules,
            players=players,
            rounds=rounds,
            seed=seed,
            record=record,
            with_review=not no_review,
        )


@app.command()
def serve(
    host: Annotated[
        str, Option(metavar="H", help="The address; 0.0.0.0 opens it to your network.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", help="The port; 0 takes any free one.")] = 8000,
    data: Annotated[Path, Option(metavar="DIR", help="Where the tables are kept.")] = Path("hanafuda-data"),
    checkpoints: Annotated[
        Path | None, Option(metavar="DIR", help="Offer this folder's checkpoints and runs as opponents.")
    ] = None,
    origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A name that it is reached by, such as a proxy's.")
    ] = None,
) -> None:
    """Serve the table in the browser, for play against agents and people."""
    from hanafuda_app.commands import reports
    from hanafuda_app.web import serving

    with reports.guarded():
        serving.serve(host=host, port=port, data=data, checkpoints=checkpoints, origins=origin or [])


@app.command()
def replay(
    file: RecordsArgument,
    match: MatchOption = 1,
    seat: Annotated[int | None, Option(metavar="N", help="Show only what this seat saw.")] = None,
) -> None:
    """Step through a recorded match."""
    from hanafuda_app.commands import replay as viewer
    from hanafuda_app.commands import reports

    with reports.guarded():
        viewer.replay(file, match=match, seat=seat)


@app.command()
def review(
    file: RecordsArgument,
    match: MatchOption = 1,
    seat: Annotated[int | None, Option(metavar="N", help="Only this seat's moves, from 0.")] = None,
    agent: Annotated[
        str,
        Option("--agent", metavar="AGENT", help="The judge: master, or a checkpoint as PATH,search=true."),
    ] = "master",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of tables.")] = False,
) -> None:
    """Tell what each move of a recorded match cost."""
    from hanafuda_app.commands import reports
    from hanafuda_app.commands import review as reviewing

    with reports.guarded():
        reviewing.review_file(file, match=match, seat=seat, agent=agent, as_json=as_json)


@app.command("import")
def import_(
    files: Annotated[list[Path], Argument(help="KoiKoi-AI's JSON files, or folders of them.")],
    out: Annotated[Path, Option(metavar="FILE", help="The file of records to write.")],
    force: Annotated[bool, Option("--force", help="Replace that file if it exists.")] = False,
) -> None:
    """Check people's matches and turn them into records."""
    from hanafuda_app.commands import import_ as importing
    from hanafuda_app.commands import reports

    with reports.guarded("Nothing is written."):
        if not importing.import_files(files, out, force=force):
            raise typer.Exit(reports.FAILED)


@app.command()
def exploit(
    agent: Annotated[str, Argument(help=f"One of: {AGENTS}.")],
    game: GameOption = "koikoi",
    rules: RulesOption = None,
    players: PlayersOption = None,
    rounds: RoundsOption = None,
    seed: Annotated[int, Option(metavar="S", help="Gives the deals of training and of the test.")] = 0,
    steps: Annotated[int | None, Option(metavar="N", help="Decisions to train for.")] = None,
    matches: Annotated[int | None, Option(metavar="N", help="Matches of the closing test.")] = None,
    out: OutOption = None,
    settings: SettingsOption = None,
    resume: ResumeOption = False,
    cluster: ClusterOption = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")] = False,
) -> None:
    """Train a best response to an agent, as a lower bound on its exploitability."""
    from hanafuda_app.commands import exploit as exploiting
    from hanafuda_app.commands import reports
    from hanafuda_training import exploits

    given = {"game": game, "rules": rules, "players": players, "rounds": rounds, "seed": seed}
    given |= {"steps": steps, "evaluation.final_matches": matches}
    with reports.guarded(RESUME_ADVICE), reports.output_to_stderr():  # an agent may print
        overrides = {key: value for key, value in given.items() if value is not None}
        found = exploits.exploit(
            agent, overrides | reports.read_settings(settings or []), out, resume, cluster
        )
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        exploiting.show(found, rules)


def main(arguments: Sequence[str] | None = None) -> None:
    app(arguments, prog_name="hanafuda")
