import pytest

import hanafuda_training
from hanafuda_env import HanafudaError
from tests.training.support import UPDATE, curves, train


def test_the_curves_of_a_run_that_lost_updates_are_read_as_tensorboard_shows_them(tmp_path):
    train(tmp_path, {"steps": 2 * UPDATE})
    early = (tmp_path / "resume.safetensors").read_bytes()
    train(tmp_path, resume=True)
    (tmp_path / "resume.safetensors").write_bytes(early)
    train(tmp_path, {"steps": 3 * UPDATE}, resume=True)
    losses = hanafuda_training.curves(tmp_path)["losses/value_loss"]
    assert list(losses.items()) == curves(tmp_path)["losses/value_loss"]
    assert list(losses.index) == [UPDATE, 2 * UPDATE, 3 * UPDATE]
    with pytest.raises(HanafudaError, match="no curves"):
        hanafuda_training.curves(tmp_path / "absent")
