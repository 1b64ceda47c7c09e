import re
import socket

import pytest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--port 70000", "--port must be"),
        ("--port 0 --host ' '", "--host is empty"),
        ("--port 0 --data tiny.toml", "Cannot write"),
        ("--port 0 --checkpoints none", "no folder of checkpoints"),
        ("--port 0 --origin cards.example", "An origin is written"),
    ],
)
def test_a_bad_option_gets_one_clear_line_and_a_failing_status(error_of, options, message):
    assert message in error_of(f"serve {options}")


def test_a_port_in_use_is_named(error_of):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert re.search("is in use.*--port", error_of(f"serve --port {taken.getsockname()[1]}"))
