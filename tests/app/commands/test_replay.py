import pytest

from hanafuda_env import Game


def test_the_options_pick_the_match_and_the_seat(hanafuda):
    for rounds in (1, 2):
        Game(rounds=rounds, seed=0).record().save("m.jsonl", append=rounds > 1)
    status, out, _ = hanafuda("replay m.jsonl --match 2 --seat 1")
    assert status == 0 and "round 1 of 2" in out and "8 cards in hand" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("replay absent.jsonl", "Cannot read absent.jsonl"),
        ("replay cut.jsonl", "cut off"),
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(error_of, line, message):
    assert message in error_of(line)
