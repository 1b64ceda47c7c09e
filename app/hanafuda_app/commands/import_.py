"""`hanafuda import`: people's matches into one file of records."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def import_(
    files: Annotated[list[Path], Argument(help="KoiKoi-AI's JSON files, or folders of them.")],
    out: Annotated[Path, Option(metavar="FILE", help="The file of records to write.")],
    force: Annotated[bool, Option("--force", help="Replace that file if it exists.")] = False,
) -> None:
    """Check people's matches and turn them into records."""
    from hanafuda_app.commands.common.exit_status import FAILED, exit_on_error
    from hanafuda_app.records.importing import import_files

    with exit_on_error("Nothing is written."):
        if not import_files(files, out, force=force):
            raise Exit(FAILED)
