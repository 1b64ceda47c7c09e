import shlex
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train quik", "Did you mean 'quick'"),
        ("train absent.toml", "no config at"),
        ("train broken.toml", "not valid TOML"),
        ("train tiny.toml --set steps", "KEY=VALUE"),
        ("train tiny.toml --set =1", "Unknown key"),
        ("train tiny.toml --set ppo.clp=1", "Did you mean 'clip'"),
        ("train tiny.toml --set steps=many", "steps: should be a valid integer"),
        ("train tiny.toml --set evaluation.opponents=eazy", "Did you mean 'easy'"),
        ("train tiny.toml --out .", "not empty"),
        ("train tiny.toml --out tiny.toml", "Cannot use tiny.toml"),
        ("train tiny.toml --resume", "no run to resume"),
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(error_of, line, message):
    assert message in error_of(line)


def test_an_interruption_says_how_to_go_on(hanafuda, inputs):
    status, _, errors = hanafuda("train tiny.toml --set evaluation.final_opponents=[faulty:Interrupts]")
    assert status == 130 and "Interrupted." in errors and "--resume" in errors


def test_the_commands_that_training_suggests_work(hanafuda, inputs):
    status, out, _ = hanafuda("train tiny.toml --out 'my run' --set steps=1")
    assert status == 0 and "95% interval" in out
    lines = dict(line.split(":", 1) for line in out.splitlines() if " it:" in line)
    play, compare = (shlex.split(lines[key])[1:] for key in ("Play it", "Compare it"))
    assert hanafuda(shlex.join(play))[0] == 0
    assert hanafuda(f"arena --rounds 1 --matches 2 --workers 1 {shlex.join(compare[1:3])}")[0] == 0


def test_a_toml_error_shows_its_line_and_marks_the_place(error_of):
    line = r'start = "C:\Users\me\a.safetensors"'
    Path("path.toml").write_text(f"seed = 1\n{line}\n")
    message, shown, mark = error_of("train path.toml").splitlines()
    assert "line 2" in message and "single quotes" in message
    assert shown.endswith(line) and shown[: mark.index("^")].endswith("C:\\U")


def test_a_shown_line_cannot_steer_the_terminal(error_of):
    Path("escape.toml").write_text("seed = \x1b[2J\n")
    assert "seed = \\x1b[2J" in error_of("train escape.toml")
