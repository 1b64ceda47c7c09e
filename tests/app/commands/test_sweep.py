import pytest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sweep tiny.toml --grid steps", "--grid takes KEY=V1,V2"),
        ("sweep tiny.toml --grid steps=1 --grid steps=2", "twice"),
        ("sweep tiny.toml --set steps", "KEY=VALUE"),
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(error_of, line, message):
    assert message in error_of(line)
