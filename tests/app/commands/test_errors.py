import json
from pathlib import Path

import pytest

import hanafuda_env
from hanafuda_agents import error_rate


def test_json_has_each_agent_and_each_paired_difference(hanafuda):
    status, out, _ = hanafuda("errors easy random easy --positions 300 --json")
    found, easy = json.loads(out), error_rate("easy", positions=300)
    assert (status, found["rules"], found["positions"]) == (0, "classic", 300)
    assert [found["agents"][0][key] for key in ("per_match", "low", "high")] == [
        easy.per_match,
        easy.low,
        easy.high,
    ]
    assert found["pairs"][1] == {"a": "easy", "b": "easy #2", "per_match": 0, "low": 0, "high": 0}
    assert found["pairs"][0]["high"] < 0


def test_the_mistakes_are_shown_and_kept_as_records(hanafuda):
    status, out, _ = hanafuda("errors easy --positions 300 --worst 2 --record worst.jsonl")
    rate = error_rate("easy", positions=300, worst=2)
    assert status == 0 and f"{rate.low:.2f} to {rate.high:.2f}" in out
    games = eval(out.splitlines()[-1].strip(), {"hanafuda_env": hanafuda_env})
    for game, mistake in zip(games, rate.worst, strict=True):
        assert game.view(game.player) == mistake.game().view(game.player)
        assert f"({mistake.best}) is best.\nThat costs {mistake.cost:.1f} points" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("master nightmare", "sees every card"),
        ("easy --positions 5", "positions must be"),
        ("easy --record folder", "folder"),
        ("easy --record cut.jsonl", "already exists"),
    ],
)
def test_bad_input_is_refused_before_any_work(error_of, line, message):
    assert message in error_of(f"errors {line}")
    assert Path("cut.jsonl").read_text().startswith('{"format"')
