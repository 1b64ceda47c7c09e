"""Records as tables of decisions and of rounds."""

import dataclasses
import re
import sys
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from hanafuda_env import Game, HanafudaError, decision_table, round_table, yaku
from hanafuda_env.core.registry import GAMES
from tests.support import KOIKOI, STOP, every_game, every_setup, never_stopping, play, play_out, set_deal


def matches(how_many=4, **table):
    return [play_out(Game(**table, seed=seed), seed).record() for seed in range(how_many)]


def viewing_match():
    """Seat 0 makes hanami, calls, adds tsukimi and stops."""
    deal = set_deal(hand0=["curtain", "moon"], hand1=[44], field=[10, 30, "sake cup"], stock=[34, 40, 41, 45])
    return play(Game(rounds=2, seed=0, deals=[deal]), "curtain", KOIKOI, 44, "moon", STOP)


@every_game
def test_a_decision_s_row_is_the_position_before_its_action(setup):
    records = matches(**setup)
    rows = decision_table(records, positions=True)
    assert len(rows) == sum(len(record.actions) for record in records)
    for number, record in enumerate(records):
        own = rows[rows.match == number]
        assert tuple(own.action) == record.actions
        openings = {}
        for row, game in zip(own.itertuples(), record.replay(), strict=False):
            assert (row.round, row.seat, row.phase) == (game.round, game.player, game.phase)
            opening = openings.setdefault(game.round, game.scores)
            assert (row.is_dealer, row.score) == (game.dealer == row.seat, opening[row.seat])
            assert row.options == len(game.legal_actions())
            assert row.position.view(row.seat) == game.view(row.seat)


@every_setup
def test_the_rounds_add_up_to_the_match(setup):
    records = matches(**setup)
    for (number, seat), own in round_table(records).groupby(["match", "seat"]):
        game = records[number].final()
        assert list(own["round"]) == list(range(game.round + 1))
        assert own.score.iloc[0] + own.round_points.sum() == game.scores[seat]
        assert set(own.match_margin) == {own.round_gain.sum()}
        assert set(own.match_win) == {
            (seat in game.winners) / len({one % game.sides for one in game.winners})
        }
        assert list(own.hand) == [tuple(deal["hands"][seat]) for deal in records[number].deals]
        assert list(own.field) == [tuple(sorted(deal.get("field", ()))) for deal in records[number].deals]


def test_a_round_tells_its_calls_and_its_winning_yaku():
    record = viewing_match().record().with_info(agents=["007", "NA"])
    winner, loser = round_table(record).to_dict("records")
    assert winner["winning_yaku"] == loser["winning_yaku"] == ("hanami", "tsukimi")
    columns = ("agent", "ending", "round_won", "winning_total", "round_turns", "round_calls", "round_gain")
    assert [winner[name] for name in columns] == ["007", "stop", True, 10, 3, 1, 20]
    assert [loser[name] for name in columns] == ["NA", "stop", False, 10, 3, 0, -20]
    columns = ["move", "action_name", "turn", "yaku_total", "calls", "stop_points", "round_points"]
    assert decision_table(record, phase="decide")[columns].to_numpy().tolist() == [
        [1, "koi-koi", 0, 5, 0, 5, 20],
        [4, "stop", 2, 10, 1, 20, 20],
    ]
    assert decision_table(record).loc[2, ["opponent_yaku_total", "opponent_calls"]].tolist() == [5, 1]


def test_the_winning_yaku_are_those_of_the_winner_s_captures():
    records = [play_out(Game(rounds=1, seed=seed), seed, never_stopping).record() for seed in range(120)]
    rows = round_table(records)
    assert set(rows.ending) == {"stop", "lucky", "exhausted"}
    for row in rows[rows.round_won & (rows.ending == "stop")].itertuples():
        held = yaku("koikoi", records[row.match].final().captures[row.seat])
        assert (row.winning_yaku, row.winning_total) == (tuple(held), sum(held.values()))
    assert set(rows[rows.ending == "lucky"].winning_yaku) <= {("four of a month",), ("four pairs",)}
    exhausted = rows[rows.ending == "exhausted"]
    assert (set(exhausted.winning_yaku), exhausted.round_won.any()) == ({()}, False)


def test_what_is_unfinished_has_no_result():
    game = viewing_match()
    game.step(game.legal_actions()[0])
    rows = decision_table([game.record(), Game(seed=1).record()])
    assert rows.round_gain.isna().tolist() == rows.ending.isna().tolist() == [False] * 5 + [True]
    assert rows.match_win.isna().all()
    assert rows.agent.isna().all()
    assert list(round_table(game.record())["round"]) == [0, 0]


def test_matches_on_the_same_cards_share_a_deal():
    records = [play_out(Game(rounds=1, seed=seed), way).record() for way, seed in enumerate([5, 5, 6, 5])]
    assert round_table(records).groupby("match").deal.first().tolist() == [0, 0, 2, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_any_editor_gives_the_table_of_its_records(encoding, tmp_path):
    records, path = matches(2), tmp_path / "matches.jsonl"
    for record in records:
        record.save(path, append=True)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    pd.testing.assert_frame_equal(decision_table(path), decision_table(iter(records)))
    pd.testing.assert_frame_equal(round_table(str(path)), round_table(records))


def test_a_table_without_rows_keeps_its_columns():
    record = viewing_match().record()
    none = decision_table(record, phase="lucky")
    assert none.empty
    assert none.dtypes.equals(decision_table(record).dtypes)
    assert "match_win" in round_table([])


def test_bad_input_is_named(tmp_path):
    sound = viewing_match().record()
    broken = dataclasses.replace(sound, actions=(STOP,))
    (whole,) = matches(1)
    for make in (decision_table, round_table):
        for records, message in [
            ([sound, broken], r"Match 1: The record breaks the rules at actions\[0\]"),
            (dataclasses.replace(whole, actions=(*whole.actions, STOP)), "the match is over"),
            (tmp_path / "absent.jsonl", "Cannot read .*absent.jsonl"),
            ([Game()], "Expected records.* not <Game"),
            (None, "not None"),
        ]:
            with pytest.raises(HanafudaError, match=message):
                make(records)
    with pytest.raises(HanafudaError, match="Did you mean 'decide'"):
        decision_table(sound, phase="decided")


def test_without_pandas_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(HanafudaError, match="notebooks extra"):
        round_table([])


def test_the_manual_describes_every_column():
    page = (Path(__file__).parents[3] / "docs/reference/analysis.md").read_text("utf-8")
    section = page.split("## Records as DataFrames")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    records = [matches(1, game=game, rounds=1) for game in GAMES]
    columns = {name for one in records for name in (*decision_table(one, positions=True), *round_table(one))}
    assert set(re.findall(r"`(\w+)`", "".join(cells))) == columns


def test_the_memory_of_positions_grows_in_step_with_the_rounds():
    def bytes_a_row(rounds):
        record = play_out(Game(rounds=rounds, seed=0)).record()
        tracemalloc.start()
        table = decision_table(record, phase="decide", positions=True)
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size / len(table)

    bytes_a_row(10)  # loads what is loaded once
    assert bytes_a_row(300) < 1.15 * bytes_a_row(30)
