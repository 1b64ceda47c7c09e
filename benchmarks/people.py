"""How often each agent makes the move that a person made: python benchmarks/people.py [AGENT]...

The people's matches are in the folder that HANAFUDA_HUMAN_GAMES names; see docs/reference/importing.md.
It prints a Markdown table, a row as soon as it is measured.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import hanafuda_agents
from hanafuda_agents.analysis.agreement import Agreement, agreement
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_app.commands.common.exit_status import exit_on_error
from hanafuda_env import Record
from hanafuda_env.core.registry import find_game
from hanafuda_env.data.koikoi_ai.files import match_files
from hanafuda_env.data.koikoi_ai.matches import import_match
from hanafuda_env.support.errors import printable, whole
from hanafuda_env.support.files import as_path

KINDS = tuple(dict.fromkeys(find_game("koikoi").decision_kinds.values()))
AGENTS = ["random", "easy", "hard", "champion", "master"]
NOTE = (
    "Each cell gives the share of the people's decisions at which the agent chose the same, its 95% interval "
    "with the match as the unit, and the counts. Plains of one month count as the same choice, and decisions "
    "with only one choice are left out."
)


def cell(found: Agreement) -> str:
    if not found.decisions:
        return "none"
    return f"{found.rate:.1%} ({found.low:.1%} to {found.high:.1%}), {found.agreed:,} of {found.decisions:,}"


def row(*cells: str) -> str:
    return "| " + " | ".join(printable(text).replace("|", r"\|") for text in cells) + " |"


def with_progress(name: str, records: Sequence[Record]) -> Iterator[Record]:
    with progress_bar("matches", len(records), 0, True) as advance:
        for record in records:
            yield record
            advance(1, name)


def report(names: Sequence[str], folder: Path, matches: int | None, seed: int) -> None:
    files = match_files(folder)[: None if matches is None else whole("--matches", matches, 1, 10**9)]
    agents = [hanafuda_agents.load(name) for name in names]  # a wrong name should not wait for its turn
    records = [import_match(path) for path in files]
    print(row("Agent", *(kind.capitalize() for kind in KINDS)))
    print("|---" * (1 + len(KINDS)) + "|", flush=True)
    for name, agent in zip(names, agents, strict=True):
        found = agreement(agent, with_progress(name, records), seed)
        print(row(name, *(cell(found[kind]) for kind in KINDS)), flush=True)
    print(f"\nMatches: {len(records):,}. {NOTE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=AGENTS, help=f"by default {', '.join(AGENTS)}")
    parser.add_argument("--folder", default=os.environ.get("HANAFUDA_HUMAN_GAMES"), help="the JSON files")
    parser.add_argument("--matches", type=int, metavar="N", help="only the first N")
    parser.add_argument("--seed", type=int, default=0, help="gives the agents' random choices")
    given = parser.parse_args()
    if not given.folder:
        parser.error("name the folder of people's matches with HANAFUDA_HUMAN_GAMES or --folder")
    with exit_on_error():
        report(given.agents, as_path(given.folder), given.matches, given.seed)


if __name__ == "__main__":
    main()
