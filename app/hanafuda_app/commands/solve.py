"""`hanafuda solve`: an equilibrium of a small game."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def solve(
    table: Annotated[str, Argument(help="Koi-Koi's rules: tiny, small or a TOML file's path.")],
    out: Annotated[Path, Option("--out", metavar="FILE", help="Where to write it. It loads as an agent.")],
    target: Annotated[
        float | None,
        Option(
            metavar="X", help="The exploitability to get below; by default 1e-4, or 1e-6 if that is quick."
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of text.")] = False,
) -> None:
    """Compute an equilibrium of a small game."""
    from hanafuda_agents.networks.tensor_files import holds
    from hanafuda_agents.players.equilibrium import CONTENT
    from hanafuda_agents.solver import solve as solving
    from hanafuda_agents.tournament.results import table_title
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.commands.common.suggestions import program_path
    from hanafuda_env.core.setup import make_setup
    from hanafuda_env.support.errors import HanafudaError, printable, shell_word
    from hanafuda_env.support.files import as_path, is_file

    with exit_on_error():
        setup, path = make_setup("koikoi", table), as_path(out)
        if is_file(path) and path.stat().st_size and not holds(path, CONTENT):
            raise HanafudaError(f"{path} exists, and is not an equilibrium. Name another file with --out.")
        curve = solving.solve(setup, path, target, progress=True)
    standing = curve[-1]
    if as_json:
        found = {"rules": setup.rules.name, **standing._asdict(), "file": str(path)}
        print(json.dumps(found | {"curve": [one._asdict() for one in curve]}, indent=2))
        return
    print(f"{table_title('koikoi', setup.rules.name, 2, 1)}; {standing.iterations:,} iterations\n")
    print(f"Exploitability:      {standing.exploitability:.3g}")
    print(f"The dealer's value:  {standing.value:+.6f}, which is {(1 + standing.value) / 2:.2%} of the wins")
    if standing.iterations == solving.MAX_ITERATIONS:
        print("It stopped at the limit of iterations.")
    file, rules = (printable(shell_word(word)) for word in (path, table))
    print(f"\nPlay it:     {program_path('hanafuda')} play --against {file} --rules {rules}")
    print(f"Compare it:  {program_path('hanafuda')} arena {file} easy --rules {rules}")
