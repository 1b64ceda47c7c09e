import pytest

from hanafuda_env import read_records


def test_a_seed_gives_the_deals_and_the_opponents_moves(hanafuda):
    for _ in range(2):
        status, out, _ = hanafuda(
            "play --against random --rounds 2 --seed 1 --record m.jsonl --no-review", "1\n" * 100
        )
        assert status == 0 and "The seed was 1." in out and "Review" not in out
    first, second = read_records("m.jsonl")
    assert first == second and first.is_over


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play --against eazy", "Did you mean 'easy'"),
        ("play --record cut.jsonl", "left as it is"),
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(error_of, line, message):
    assert message in error_of(line)
