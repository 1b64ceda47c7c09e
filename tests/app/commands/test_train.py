import shlex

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
