"""The bounds of observations."""

import numpy as np

import hanafuda_env
from tests.support import every_setup


def extremes(setup):
    """Over random play, for the observation and the critic's tensor: the layout, the least and the most."""
    batch = hanafuda_env.vector(**setup, num_envs=32, version=1, rounds=3, seed=0)
    seen = [(batch.step(batch.sample_actions()).observation, batch.state()) for _ in range(150)]
    for layout, tensors in zip(batch.matches.setup.layouts(1), zip(*seen, strict=True), strict=True):
        yield layout, np.min(tensors, axis=(0, 1)), np.max(tensors, axis=(0, 1))


@every_setup
def test_bounds_are_true_and_either_tight_or_infinite(setup):
    for layout, least, most in extremes(setup):
        low, high = layout.bounds()
        assert (low < high).all()
        for field in layout.fields:
            where = layout[field.name]
            assert (low[where] <= least[where]).all() and (most[where] <= high[where]).all(), field.name
            # Random play seldom calls koi-koi or buries cards, and never as often as it could.
            rare = field.name.endswith(("calls", "buried"))
            if field.kind in ("number", "order") and np.isfinite(field.high) and not rare:
                assert most[where].max() >= field.high / 3, field.name


def test_each_column_of_afterstates_has_its_own_bounds():
    layout = hanafuda_env.layout(version=1)
    low, high = (
        layout.read(np.nan_to_num(bound, posinf=0, neginf=0))["afterstates"] for bound in layout.bounds()
    )
    assert list(low[-1].values())[:6] == [0, -127, 0, 0, -254, 0]
    *shared, first_code = list(high[-1].values())[:6]
    assert shared == [49, 127, 12, 1, 254]
    assert first_code < list(high[-1].values())[-1] == 9999
