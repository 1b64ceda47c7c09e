"""`hanafuda train`: one run, and its closing table."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from hanafuda_app.commands.common.options import (
    RESUME_ADVICE,
    ClusterOption,
    OutOption,
    ResumeOption,
    SettingsOption,
)

if TYPE_CHECKING:
    from hanafuda_training.run.result import Run


def train(
    config: Annotated[str, Argument(help="A TOML file, a bundled name such as quick, or a run's folder.")],
    out: OutOption = None,
    settings: SettingsOption = None,
    resume: ResumeOption = False,
    cluster: ClusterOption = None,
) -> None:
    """Train an agent by self-play, or from records."""
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.commands.common.set_option import read_settings

    with exit_on_error(RESUME_ADVICE):
        import hanafuda_training
        from hanafuda_env import HanafudaError
        from hanafuda_training.run.train import is_under_torchrun, train_under_torchrun

        overrides = read_settings(settings or [])
        if not is_under_torchrun():
            _show(hanafuda_training.train(config, out, overrides, resume, cluster=cluster))
        elif cluster is not None:
            raise HanafudaError("torchrun and --cluster both start ranks. Use one of them.")
        elif run := train_under_torchrun(config, out, overrides, resume):
            _show(run)


def _show(run: "Run") -> None:
    from hanafuda_agents.tournament.results import equal_share_note, new_table, pair_table
    from hanafuda_app.commands.common.output import console
    from hanafuda_app.commands.common.suggestions import game_flags, program_path
    from hanafuda_env.support.errors import printable, shell_word

    out = console()
    out.print(f"\nTrained for {run.steps:,} decisions.\n", style="bold")
    if run.pairs:
        out.print(pair_table(run.pairs))
        out.print(equal_share_note(run.config.setup().players, run.config.setup().sides))
        out.print()
    if run.held_out:
        table = new_table(["in matches that it did not see"], ["decisions", "same move", "95% interval"])
        for kind, one in run.held_out.items():
            if one.decisions:
                table.add_row(
                    kind, f"{one.decisions:,}", f"{one.rate:.1%}", f"{one.low:.1%} to {one.high:.1%}"
                )
        out.print(table)
        out.print()
    if run.exploitability is not None:
        out.print(f"Its exact exploitability is {run.exploitability:.3g}.\n")
    checkpoint, folder = (printable(shell_word(path)) for path in (run.agent, run.folder))
    hanafuda = program_path("hanafuda")
    words, preset = game_flags(run.config.game, run.config.players), run.config.setup().rules.name
    if preset in run.config.setup().spec.presets[1:]:
        words += ["--rules", preset]
    flags = "".join(f" {word}" for word in words)
    bots = "easy hard" if run.config.setup().spec.has_strategy else "random"
    print(f"Play it:     {hanafuda} play --against {checkpoint}{flags}")
    print(f"Compare it:  {hanafuda} arena {checkpoint} {bots}{flags}")
    print(f"Its curves:  {program_path('tensorboard')} --logdir {folder}")
