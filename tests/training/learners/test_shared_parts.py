import numpy as np
import pytest

from hanafuda_env import Game
from hanafuda_env.cards import DECK
from hanafuda_env.core.setup import layout
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.shared_parts import parts_of_codes
from hanafuda_training.learners.td import TDLearner
from tests.support import every_game, positions
from tests.training.support import TD


@every_game
def test_every_code_of_a_month_or_of_digits_shares_a_part_with_another(setup):
    codebook = Game(**setup).setup.codebook
    parts = parts_of_codes(codebook)
    shared = (parts != 0) @ ((parts != 0).sum(axis=0) > 1)
    for code, first in zip(codebook.codes, codebook.first_codes()[-len(codebook.codes) :], strict=True):
        if code.places or len(code.digits) > 1:
            assert shared[first : first + code.patterns].all(), code.name


@pytest.mark.parametrize("name", ["koikoi", "gostop", "sakura", "hachihachi", "blumenkoenig"])
def test_a_months_code_states_the_places_of_its_cards(name):
    unseen, in_hand, checked = 0, 1, 0
    for game in positions(Game(name, rounds=1, seed=2)):
        if game.phase != "play":
            continue
        view, codebook = game.view(game.player), game.setup.codebook
        row = layout(name, version=1).read(view.observation(1))["afterstates"][0]
        firsts = dict(zip(codebook.columns()._fields, codebook.first_codes(), strict=True))
        for card in DECK:
            if card.kind != "plain" and card.id // 4 != row["action"] // 4:
                code = codebook.codes[card.id // 4]
                place = code.places[row[code.name] - firsts[code.name]][card.id % 4]
                assert (place == unseen, place == in_hand) == (card.id in view.unseen, card.id in view.hand)
                checked += 1
    assert checked > 100


@pytest.mark.parametrize("sharing", [0, 1])
def test_only_with_sharing_does_a_code_learn_that_was_never_met(sharing):
    learner = TDLearner(load_config(TD, {"td.sharing": sharing}))
    before = learner.network.table.detach().clone()
    learner.update()
    moved = (learner.network.table.detach() - before).abs().amax(dim=1).numpy() > 1e-7
    unmet = np.setdiff1d(np.arange(len(moved)), learner.collector.rollout.afterstates)
    assert moved[unmet].mean() > 0.9 if sharing else not moved[unmet].any()
