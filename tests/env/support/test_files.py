import errno
import os
import sys
from unittest import mock

import pytest

from hanafuda_env import HanafudaError
from hanafuda_env.support import files
from hanafuda_env.support.errors import shell_word


def test_a_file_system_without_flock_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(
        pytest.importorskip("fcntl"), "flock", mock.Mock(side_effect=OSError(errno.ENOSYS, ""))
    )
    with pytest.raises(HanafudaError, match="no locks"), files.exclusive(tmp_path / "a"):
        pass


def test_a_write_waits_for_a_reader_that_keeps_it_from_replacing_the_file(tmp_path):
    with mock.patch("os.replace", wraps=os.replace, side_effect=[PermissionError, mock.DEFAULT]):
        files.write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize(("word", "typed"), [(r"runs\quick", r"runs\quick"), ("my run", '"my run"')])
def test_a_suggested_command_has_no_single_quotes_on_windows(word, typed):
    with mock.patch.object(sys, "platform", "win32"):
        assert shell_word(word) == typed
