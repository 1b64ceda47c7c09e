"""Make a run's weights the champion of its rules: python scripts/ship_champion.py RUN [--generation N]

The table of codes is stored as float16, which halves the file.
"""

import argparse

from hanafuda_agents.networks.checkpoints import read_checkpoint
from hanafuda_agents.networks.run_checkpoints import LATEST
from hanafuda_agents.networks.tensor_files import CHECKPOINT_FORMAT, read_tensors, write_tensors
from hanafuda_agents.players.champion import FOLDER, file_name
from hanafuda_agents.search.plans import NEWEST_GENERATION
from hanafuda_app.commands.common.exit_status import exit_on_error
from hanafuda_env import HanafudaError
from hanafuda_env.support.files import as_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run's folder")
    parser.add_argument(
        "--generation",
        type=int,
        choices=range(1, NEWEST_GENERATION + 1),
        default=NEWEST_GENERATION,
        help="by default the newest; 1 for a new game, whose network then plays in every generation",
    )
    given = parser.parse_args()
    with exit_on_error():
        source = as_path(given.run) / LATEST
        setup = read_checkpoint(source).setup
        header, weights = read_tensors(source, "checkpoint", CHECKPOINT_FORMAT)
        if setup.rules.name == "custom" or "table" not in weights:
            raise HanafudaError(f"{source} is not an afterstates network trained under a preset.")
        target = FOLDER / file_name(setup, given.generation)
        write_tensors(
            target, "checkpoint", CHECKPOINT_FORMAT, header, weights | {"table": weights["table"].half()}
        )
    print(f"{target}: {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
