"""A record that a client sends, checked and made into a table."""

from hanafuda_agents.loading import display_names
from hanafuda_app.records.saved_match import ending_of, names_of
from hanafuda_app.web import limits
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Settings
from hanafuda_app.web.store import Ending, Seat, StoredTable
from hanafuda_env.core.records import from_line, to_line
from hanafuda_env.support.errors import printable


def table_for_record(content: bytes, token_hash: str) -> StoredTable:
    """Its reader has seat 0."""
    if len(content) > limits.MAX_RECORD_BYTES:
        raise Refusal(f"A match's record has at most {limits.MAX_RECORD_BYTES:,} bytes here.", 413)
    record = from_line(content.decode("utf-8-sig", errors="replace"), "That line")
    if record.rounds > limits.MAX_RECORD_ROUNDS:
        raise Refusal(
            f"The table shows matches of up to {limits.MAX_RECORD_ROUNDS} rounds, not {record.rounds:,}."
        )
    game, ending = record.final(), Ending("unfinished", None, [])
    if game.is_over:
        ending = Ending("played", None, list(game.winners))
    elif stated := ending_of(record):
        ending = Ending(stated.reason, stated.seat, list(stated.winners))
    names = [
        printable(name)[: limits.MAX_NAME_LENGTH].strip() or "?" for name in display_names(names_of(record))
    ]
    settings = Settings(
        game=record.game, rules=printable(record.rules.name), players=record.players, rounds=record.rounds
    )
    seats = [Seat(name, None if seat else token_hash) for seat, name in enumerate(names)]
    return StoredTable.new(
        "record", settings, game.setup, 0, seats, started=True, ending=ending, record=to_line(record).decode()
    )
