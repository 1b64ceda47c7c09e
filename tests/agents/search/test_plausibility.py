"""The hard bot's worlds take the opponent's play into account."""

import numba
import numpy as np

from hanafuda_agents.search.ismcts import draw_world
from hanafuda_env import Game, card
from tests.support import play, set_deal

AUGUST = 0xF << card("moon")


def test_an_opponent_who_passed_over_the_moon_is_seldom_dealt_its_match():
    @numba.njit
    def share_with_august(states, rules):
        held = 0
        for _ in range(1000):
            draw_world(states[0], rules[0], 1)
            held += states[0].hands[0] & AUGUST != 0
        return held / 1000

    def share(action):
        field = ["moon", "crane", 2, "warbler", 6, "curtain", 10, "cuckoo"]
        deal = set_deal(["boar", 14], [16, 20, 36, 40, 44, 32, 33, 45], field, [21], bottom=[29, 30, 31])
        view = play(Game(deals=[deal], seed=0), action).view(1)
        states = view.states.copy()
        states["rng"] = np.uint64(1)
        return share_with_august(states, view.setup.compiled_rules)

    assert share("boar") < 0.3 < 0.45 < share(14)  # a discard, and a capture that says nothing of August
