"""`hanafuda errors`: what agents' moves lose on the shipped Koi-Koi positions."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanafuda_app.commands.common.options import AGENTS


def errors(
    agents: Annotated[list[str], Argument(help=f"One or more of: {AGENTS.replace('nightmare, ', '')}.")],
    positions: Annotated[int | None, Option(metavar="N", help="Take only so many, to save time.")] = None,
    worst: Annotated[int, Option(metavar="N", help="How many of each agent's mistakes to show.")] = 1,
    seed: Annotated[int, Option(metavar="S", help="Gives the agents' choices.")] = 0,
    workers: Annotated[int | None, Option(metavar="N", help="Processes; by default one a core.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Keep those mistakes as records.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of tables.")] = False,
) -> None:
    """Measure the win rate that agents' moves lose in classic Koi-Koi."""
    from hanafuda_agents.error_rates.scoring import compare
    from hanafuda_agents.networks.run_checkpoints import with_checkpoints
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.commands.common.output import console, output_to_stderr
    from hanafuda_env import HanafudaError
    from hanafuda_env.core.records import to_line
    from hanafuda_env.support.files import as_path, check_writable, is_file, write_atomically

    with exit_on_error("--positions takes fewer."), output_to_stderr():  # an agent may print
        if record:
            if is_file(record):
                raise HanafudaError(f"{record} already exists. Name a new file for --record.")
            check_writable(as_path(record))
        found = compare(list(with_checkpoints(agents)), positions, worst, seed, workers, progress=True)
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        console().print(found)
    mistakes = [(rate.agent, one) for rate in found.rates for one in rate.worst]
    if record:
        with exit_on_error():
            records = (one.game().record().with_info(agent=name, best=one.best) for name, one in mistakes)
            write_atomically(as_path(record), b"".join(map(to_line, records)))
    if mistakes and not as_json:
        print(f"\nTo open the positions in Python{'' if record else ', add --record FILE'}:")
        print(f"  [one.final() for one in hanafuda_env.read_records({str(record or 'FILE')!r})]")
