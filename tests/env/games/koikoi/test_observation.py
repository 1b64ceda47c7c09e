import numpy as np
import pytest

import hanafuda_env
from hanafuda_env import Game
from tests.env.games.koikoi import oracle
from tests.support import never_stopping, positions, set_deal

# Version 0: each field's first index and its scale. Trained networks depend on these.
INDEX_TABLE = {
    "hand": (0, 1),
    "field": (48, 1),
    "captures": (96, 1),
    "opponent_captures": (144, 1),
    "unseen": (192, 1),
    "pending": (240, 1),
    "phase": (288, 1),
    "to_move": (294, 1),
    "dealer": (295, 1),
    "calls": (296, 4),
    "opponent_calls": (297, 4),
    "turn": (298, 16),
    "round": (299, 8),
    "rounds_left": (300, 8),
    "score": (301, 32),
    "opponent_score": (302, 32),
    "lead": (303, 32),
    "yaku": (304, 16),
    "opponent_yaku": (305, 16),
    "stop_points": (306, 32),
    "opponent_stop_points": (307, 32),
    "lead_after_stop": (308, 32),
    "lead_after_opponent_stop": (309, 32),
    "month": (310, 1),
}
HIDDEN_TABLE = {"opponent_hand": (322, 1), "stock": (370, 32), "draws": (418, 1), "opponent_draws": (466, 1)}
PHASES = ("play", "pick_hand", "pick_stock", "decide", "lucky", "over")


def index_table(layout):
    return {field.name: (layout[field.name].start, field.scale) for field in layout.fields}


def expected_fields(view, totals, rules):
    me, other = view.seat, 1 - view.seat

    swing = 0 if view.is_over else 2 if rules.loser_pays else 1

    def worth(seat):
        return totals[seat] and oracle.stop_points(
            rules, totals[seat], view.calls[seat], view.calls[1 - seat], view.multiplier
        )

    return {
        "hand": view.hand,
        "field": view.field,
        "captures": view.captures[me],
        "opponent_captures": view.captures[other],
        "unseen": view.unseen,
        "pending": () if view.pending is None else (view.pending,),
        "phase": view.phase,
        "to_move": view.player == me,
        "dealer": view.dealer == me,
        "calls": view.calls[me],
        "opponent_calls": view.calls[other],
        "turn": view.turn,
        "round": view.round,
        "rounds_left": view.rounds - view.round - 1,
        "score": view.scores[me],
        "opponent_score": view.scores[other],
        "lead": view.scores[me] - view.scores[other],
        "yaku": totals[me],
        "opponent_yaku": totals[other],
        "stop_points": worth(me),
        "opponent_stop_points": worth(other),
        "lead_after_stop": view.scores[me] - view.scores[other] + swing * worth(me),
        "lead_after_opponent_stop": view.scores[me] - view.scores[other] - swing * worth(other),
        "month": view.round % 12 + 1,
    }


def tensor_of(fields):
    tensor = np.zeros(322, np.float32)
    for name, value in (fields | {"phase": (PHASES.index(fields["phase"]),)}).items():
        start, scale = INDEX_TABLE[name]
        if name == "month":
            tensor[start + value - 1] = 1
        elif isinstance(value, tuple):
            tensor[[start + offset for offset in value]] = 1
        else:
            tensor[start] = value / scale
    return tensor


def test_the_index_table_never_changes():
    seen, hidden = hanafuda_env.layout("koikoi"), hanafuda_env.layout("koikoi", hidden=True)
    assert (index_table(seen), seen.size) == (INDEX_TABLE, 322)
    assert (index_table(hidden), hidden.size) == (INDEX_TABLE | HIDDEN_TABLE, 514)


@pytest.mark.parametrize("preset", oracle.PRESETS)
def test_every_field_of_the_observation_is_what_the_view_says(preset):
    layout, rules, phases = hanafuda_env.layout("koikoi"), oracle.options(preset), set()
    deal = set_deal([20, 21, 24, 25, 28, 29, 32, 33])
    for seed in range(2):
        for game in positions(Game(rules=preset, rounds=14, seed=seed, deals=[deal]), seed, never_stopping):
            phases.add(game.phase)
            if game.pending is None:  # the totals stand still within a turn
                totals = [sum(yaku.values()) for yaku in game.view(0).yaku]
            if game.phase == "play":
                assert game.view(0).turn == 16 - sum(map(len, game.hands))
            for view in map(game.view, (0, 1)):
                fields = expected_fields(view, totals, rules)
                assert layout.read(view.observation()) == fields
                assert np.array_equal(view.observation(), tensor_of(fields))
    assert phases == set(PHASES) - ({"lucky"} if preset == "japan" else set())


def test_the_batchs_state_holds_the_true_hidden_cards():
    batch, layout = hanafuda_env.vector("koikoi", 3, seed=0), hanafuda_env.layout("koikoi", hidden=True)
    for _ in range(60):
        batch.step(batch.sample_actions())
        for index, tensor in enumerate(batch.state()):
            game, fields = batch.game(index), layout.read(tensor)
            assert (fields["opponent_hand"], fields["stock"]) == (game.hands[1 - game.player], game.stock)
            to_turn = game.stock[:-8]
            first = game.player if game.phase in ("play", "pick_hand") else 1 - game.player
            first = game.dealer if game.phase == "lucky" else first
            own = first != game.player
            assert fields["draws"] == tuple(sorted(to_turn[own::2]))
            assert fields["opponent_draws"] == tuple(sorted(to_turn[not own :: 2]))
