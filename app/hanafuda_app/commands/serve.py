"""`hanafuda serve`: the table in the browser."""

from pathlib import Path
from typing import Annotated

from typer import Option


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
    """Serve a browser table, for play against agents and people."""
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.web import serving

    with exit_on_error():
        serving.serve(host=host, port=port, data=data, checkpoints=checkpoints, origins=origin or [])
