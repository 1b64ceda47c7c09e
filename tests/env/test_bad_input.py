"""No bad value reaches compiled code: each gets a HanafudaError that names the cause."""

import sys

import numpy as np
import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError, card, env, layout, vector, yaku
from hanafuda_env.support.errors import from_extra
from tests.support import set_deal, snapshot

NOT_WHOLE = [-1, 2**64, -(2**70), 1.0, float("nan"), np.float32(1), True, np.True_, "1", [1], np.ones(2, int)]


def started():
    made = env()
    made.reset(options={"deals": [set_deal([1])]})
    return made


# For each argument that is a whole number: the words that name it, and whether None is allowed.
WHOLE_NUMBERS = {
    "Game seed": (lambda value: Game(seed=value), "seed", True),
    "Game rounds": (lambda value: Game(rounds=value), "rounds", True),
    "Game players": (lambda value: Game(players=value), "players", True),
    "Game.step": (lambda value: Game(deals=[set_deal([1])]).step(value), "Illegal action", False),
    "Game.view": (lambda value: Game().view(value), "seat", False),
    "Game.events": (lambda value: Game().events(value), "seat", False),
    "a deal's dealer": (lambda value: Game(deals=[set_deal(dealer=value)]), "dealer", True),
    "a deal's card": (lambda value: Game(deals=[set_deal() | {"field": [value]}]), "card", False),
    "View.sample": (lambda value: Game().view(0).sample(value), "seed", True),
    "View.observation": (lambda value: Game().view(0).observation(value), "version", False),
    "env version": (lambda value: env(version=value), "version", False),
    "env.reset": (lambda value: env().reset(seed=value), "seed", True),
    "env.step": (lambda value: started().step(value), "Illegal action", False),
    "env.observe": (lambda value: started().observe(value), "agent", False),
    "vector num_envs": (lambda value: vector(num_envs=value), "num_envs", False),
    "vector threads": (lambda value: vector(num_envs=2, threads=value), "threads", False),
    "vector seed": (lambda value: vector(num_envs=2, seed=value), "seed", True),
    "batch.reset": (lambda value: vector(num_envs=2).reset(value), "seed", True),
    "batch.game": (lambda value: vector(num_envs=2).game(value), "index", False),
    "card": (card, "card", False),
    "yaku card": (lambda value: yaku("koikoi", [value]), "card", False),
    "yaku calls": (lambda value: yaku("koikoi", [], calls=value), "calls", False),
    "yaku round": (lambda value: yaku("koikoi", [], round=value), "round", False),
    "a rule": (lambda value: hanafuda_env.rules(koikoi_bonus=value), "koikoi_bonus", False),
    "a rule with a word": (lambda value: hanafuda_env.rules(max_koikoi=value), "max_koikoi", False),
}


def test_the_error_is_a_value_error():
    assert issubclass(HanafudaError, ValueError)


@pytest.mark.parametrize("argument", WHOLE_NUMBERS)
def test_what_is_no_whole_number_in_range_is_refused_by_name(argument):
    call, name, may_be_none = WHOLE_NUMBERS[argument]
    for value in NOT_WHOLE if may_be_none else [*NOT_WHOLE, None]:
        if argument.startswith("a rule") and isinstance(value, float | np.floating) and value == 1:
            assert call(1.0) == call(1)  # as in a rules file, where 1e3 is a thousand
            continue
        with pytest.raises(HanafudaError, match=name):
            call(value)


MISTAKES = [
    (lambda: Game("koikio"), "Did you mean 'koikoi'"),
    (lambda: Game(None), "Unknown game None"),
    (lambda: Game(rules="clasic"), "Did you mean 'classic'"),
    (lambda: Game(rules=3), "rules is a preset's name"),
    (lambda: Game(rounds=0), "rounds must be a whole number from 1"),
    (lambda: Game(rounds=10_001), "rounds must be a whole number from 1 to 10,000"),
    (lambda: Game(players=3), "for 2 players, not 3"),
    (lambda: Game().view(2), "seat must be a whole number from 0 to 1"),
    (lambda: card("mooon"), "Did you mean 'moon'"),
    (lambda: card(48), "from 0 to 47"),
    (lambda: yaku("koikoi", "moon"), "list of cards"),
    (lambda: yaku("koikoi", [], call=1), "Did you mean 'calls'"),
    (lambda: yaku("koikoi", [], table=1), "Unknown circumstance 'table'"),
    (lambda: hanafuda_env.rules(doubel_from=7), "Did you mean 'double_from'"),
    (lambda: env(reward="point"), "Did you mean 'points'"),
    (lambda: env(render_mode="rgb"), "Unknown render mode"),
    (lambda: env(version=3), "version must be a whole number from 0 to 2"),
    (lambda: env().reset(options=["deals"]), "options is a dictionary"),
    (lambda: started().observe("player_2"), "Unknown agent"),
    (lambda: vector(num_envs=0), "num_envs"),
    (lambda: vector(num_envs=2, copy="no"), "copy must be true or false"),
    (lambda: vector(num_envs=2).game(2), "index must be a whole number from 0 to 1"),
    (lambda: layout()["hands"], "Did you mean 'hand'"),
    (lambda: layout().read(np.zeros(3)), "not the shape"),
]


@pytest.mark.parametrize(("call", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_gets_a_message_that_names_it(call, message):
    with pytest.raises(HanafudaError, match=message):
        call()


DEAL = set_deal([0], [1], stock=[28])
HANDS, FIELD, STOCK = DEAL["hands"], DEAL["field"], DEAL["stock"]


@pytest.mark.parametrize(
    ("deals", "message"),
    [
        ([DEAL | {"stock": [0, *STOCK[1:]]}], r"repeated: 0 \(crane\); missing: 28 \(moon\)"),
        ([DEAL | {"stock": STOCK[1:]}], r"missing: 28 \(moon\)"),
        ([DEAL | {"stock": [*STOCK, 0]}], r"repeated: 0 \(crane\)"),
        ([DEAL | {"hands": [HANDS[0] + HANDS[1]]}], "needs 2 hands, not 1"),
        ([DEAL | {"hands": [HANDS[0][1:], [0, *HANDS[1]]]}], "seat 0 needs 8 cards, not 7"),
        ([DEAL | {"field": [*FIELD, 28], "stock": STOCK[1:]}], "field needs 8 cards, not 9"),
        ([DEAL | {"dealer": 2}], "dealer must be"),
        ([DEAL | {"stok": []}], "Did you mean 'stock'"),
        ([DEAL, {"hands": HANDS}], r"deals\[1\]: stock: it is missing"),
        ([None], "should be a table"),
        (DEAL, "one deal a round"),
        ([DEAL] * 7, "more deals than the match's 6 rounds"),
    ],
)
def test_a_bad_set_deal_gets_a_message_that_names_the_fault(deals, message):
    with pytest.raises(HanafudaError, match=message):
        Game(deals=deals)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda legal: legal[:1], "not the shape"),
        (lambda legal: legal[:, None], "not the shape"),
        (lambda legal: legal[0], "not the shape"),
        (lambda legal: None, "Expected 2 actions"),
        (lambda legal: [[1], [1, 2]], "Expected 2 actions"),
        (lambda legal: legal.astype(float), "must be integers"),
        (lambda legal: legal.astype(bool), "must be integers"),
        (lambda legal: legal.astype(str), "must be integers"),
        (lambda legal: [legal[0], np.nan], "must be integers"),
        (lambda legal: [legal[0], None], "must be integers"),
        (lambda legal: [legal[0], 2**70], "must be integers"),
        (lambda legal: legal - 64, "Illegal action -"),
        (lambda legal: legal + 64, "Illegal action"),
        (lambda legal: legal + 256, "Illegal action"),
        (lambda legal: legal + 2**32, "Illegal action"),
        (lambda legal: legal.astype(np.uint64) + np.uint64(2**63), "Illegal action"),
    ],
)
def test_bad_actions_for_a_batch_are_refused_and_change_nothing(spoil, message):
    batch = vector(num_envs=2, seed=0)
    before = batch.state()
    with pytest.raises(HanafudaError, match=message):
        batch.step(spoil(batch.sample_actions()))
    assert np.array_equal(batch.state(), before)


def test_numpy_integers_are_whole_numbers():
    deal = {key: np.array(value) for key, value in DEAL.items()} | {"dealer": np.int8(0)}
    game = Game(players=np.int8(2), rounds=np.int32(2), seed=np.uint64(5), deals=[deal])
    plain = Game(rounds=2, seed=5, deals=[DEAL])
    game.step(np.array(0))
    plain.step(0)
    assert snapshot(game) == snapshot(plain)


def test_a_missing_extra_is_named(monkeypatch):
    assert from_extra("json", "any").loads("1") == 1
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ValueError, match=r"needs ray, from the ray extra.*pip install \".\[ray\]\""):
        from_extra("ray", "ray")
