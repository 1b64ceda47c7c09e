"""Helpers for the tests of every package."""

import contextlib
import copy
import dataclasses
import multiprocessing
import pickle
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from hanafuda_env import HanafudaError, card
from hanafuda_env.core.registry import GAMES
from tests import toy_game

DATA = Path(__file__).with_name("data")
STOP, KOIKOI = 48, 49

# What the shared suite plays. A new game adds its lines here.
KOIKOI_SETUPS = [
    {"game": "koikoi", "rules": preset, "players": 2} for preset in ("classic", "bonus", "japan")
]
SHORT_SETUP = {"game": "koikoi", "rules": str(DATA / "koikoi-short.toml"), "players": 2}
SETUPS = [
    *KOIKOI_SETUPS,
    {"game": "koikoi", "rules": "bga", "players": 2},  # it has no champion of its own
    SHORT_SETUP,
    *({"game": "blumenkoenig", "rules": "classic", "players": players} for players in (3, 4, 5, 6)),
    {"game": "blumenkoenig", "rules": str(DATA / "blumenkoenig-options.toml"), "players": 4},
    *({"game": "gardening", "rules": "classic", "players": players} for players in (2, 3, 4)),
    *({"game": "gostop", "rules": "classic", "players": players} for players in (2, 3)),
    {"game": "gostop", "rules": str(DATA / "gostop-options.toml"), "players": 3},
    *({"game": "sakura", "rules": "classic", "players": players} for players in (2, 3, 4, 5, 6, 7)),
    *({"game": "sakura", "rules": "pairs", "players": players} for players in (4, 6)),
    {"game": "sakura", "rules": "trios", "players": 6},
    {"game": "sakura", "rules": str(DATA / "sakura-options.toml"), "players": 2},
    {"game": "hachihachi", "rules": "classic", "players": 3},
    {"game": "hachihachi", "rules": str(DATA / "hachihachi-options.toml"), "players": 3},
]
TOY_SETUP = {"game": toy_game.NAME, "rules": "classic", "players": 3}
DEFAULT_SETUPS = [next(setup for setup in SETUPS if setup["game"] == game) for game in GAMES]


def setup_id(setup):
    return "-".join([setup["game"], Path(setup["rules"]).stem.split("-")[-1], str(setup["players"])])


every_setup = pytest.mark.parametrize("setup", SETUPS, ids=setup_id)
# For what needs none of a game's optional parts.
every_setup_and_toy = pytest.mark.parametrize("setup", [*SETUPS, TOY_SETUP], ids=setup_id)
every_game_and_toy = pytest.mark.parametrize("setup", [*DEFAULT_SETUPS, TOY_SETUP], ids=setup_id)
every_game = pytest.mark.parametrize("setup", DEFAULT_SETUPS, ids=setup_id)  # for what is slow
every_koikoi_preset = pytest.mark.parametrize("setup", KOIKOI_SETUPS, ids=setup_id)
every_koikoi_deck = pytest.mark.parametrize("setup", [*KOIKOI_SETUPS, SHORT_SETUP], ids=setup_id)
every_copier = pytest.mark.parametrize(
    "copier", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))], ids=["deepcopy", "pickle"]
)
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


def in_a_fork(function):
    """What a function returns in a forked child. A child that hangs or raises fails the test."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function()))
    child.start()
    sender.close()
    try:
        assert receiver.poll(120), "The child hangs."
        return receiver.recv()
    finally:
        child.kill()
        child.join()


def set_deal(hand0=(), hand1=(), field=(), stock=(), *, bottom=(), dealer=0, seed=0):
    """A Koi-Koi deal with these cards (ids or names); `stock` is its top and `bottom` its end.

    The other cards make no lucky hand and, where enough months are left, match no named card on the field.
    """
    named = [[card(one) for one in zone] for zone in (hand0, hand1, field, stock, bottom)]
    used = {one for zone in named for one in zone}
    months = {one // 4 for one in used}
    rng = random.Random(seed)
    for attempt in range(2000):
        rest = sorted(set(range(48)) - used, key=lambda _: rng.random())
        if attempt < 1000:
            rest.sort(key=lambda one: one // 4 in months)
        table = named[2] + [rest.pop(0) for _ in range(8 - len(named[2]))]
        rest.sort(key=lambda _: rng.random())
        hands = [hand + [rest.pop() for _ in range(8 - len(hand))] for hand in named[:2]]
        filled = [zone for zone, given in zip([*hands, table], named, strict=False) if zone != given]
        if not any(map(_looks_lucky, filled)):
            return {"dealer": dealer, "hands": hands, "field": table, "stock": named[3] + rest + named[4]}
    raise AssertionError("No ordinary deal holds these cards.")


def _looks_lucky(cards):
    months = [one // 4 for one in cards]
    counts = {months.count(month) for month in months}
    return 4 in counts or counts == {2}


def play(game, *actions):
    """Step through actions (numbers or card names), and return the game."""
    for action in actions:
        game.step(card(action) if isinstance(action, str) else action)
    return game


def at_random(game, rng):
    legal = game.legal_actions()
    return legal[int(rng.random() * len(legal))]  # only random() is the same in every Python


def never_stopping(game, rng):
    """Koi-koi wherever it can be called; in Gardening, the same action plants."""
    return KOIKOI if KOIKOI in game.legal_actions() else at_random(game, rng)


def rare_phases(setup):
    """Those that a setup never or seldom reaches: a lucky hand, naming the only opponent, and by option."""
    rare = {"lucky", "chongtong", "four_three"}
    if setup["players"] == 2:
        rare |= {"phoenix", "butterflies", "bridge"}
    return rare | ({"shake", "wild_stock"} if "options" in setup["rules"] else set())


def points_paid(game, before):
    """By seat: what its side has gained since the scores `before`, less the other sides' mean."""
    gains = np.subtract(game.scores, before)
    return gains - (gains[: game.sides].sum() - gains) / (game.sides - 1)


def win_paid(game):
    sides, winning = game.sides, {seat % game.sides for seat in game.winners}
    share = (sides - len(winning)) / (len(winning) * (sides - 1))
    return [share if seat in game.winners else -1 / (sides - 1) for seat in range(game.players)]


def face_up(view):
    """The cards outside the hands and the stock."""
    piles = (
        *view.captures,
        *getattr(view, "gardens", ()),
        *getattr(view, "shelves", ()),
        getattr(view, "aside", ()),
    )
    return [
        *view.field,
        *(card for pile in piles for card in pile),
        *[view.pending] * (view.pending is not None),
    ]


def positions(game, seed=0, policy=at_random):
    """Play `game` to its end, yielding it (not a copy) before each action and once it is over."""
    rng = random.Random(seed)
    while not game.is_over:
        yield game
        game.step(policy(game, rng))
    yield game


def play_out(game, seed=0, policy=at_random):
    """Play `game` to its end, and return it."""
    for _ in positions(game, seed, policy):
        pass
    return game


def snapshot(game):
    """All that a game shows of its present, hidden cards included, fit to compare."""
    return game.hands, game.stock, game.legal_actions(), [game.view(seat) for seat in range(game.players)]


def swap_hidden(game, seat, seed=0):
    """The match that the same moves make of another deal and seed, where `seat` has seen the same.

    Cards that the seat has not seen in this round change places in its deal. Fewer do where the others' play
    tells of their hands, and none if that leaves no choice.
    """
    record, rng, view = game.record(), random.Random(seed), game.view(seat)
    *earlier, deal = record.deals
    told = view.history[max(place for place, event in enumerate(view.history) if event.kind == "deal") :]
    hidden = sorted(set(view.unseen).difference(deal["hands"][seat], *(event.cards for event in told)))
    start = len(record.actions) - sum(one.round == game.round for one in record.replay_in_place()) + 1

    for attempt in range(60):
        moving = rng.sample(hidden, min(len(hidden), max(2, len(hidden) - attempt * attempt // 4)))
        swap = dict(zip(moving, moving[1:] + moving[:1], strict=True))
        other = deal | {
            "hands": [[swap.get(one, one) for one in hand] for hand in deal["hands"]],
            "stock": [swap.get(one, one) for one in deal["stock"]],
        }
        actions = (*record.actions[:start], *(swap.get(one, one) for one in record.actions[start:]))
        with contextlib.suppress(HanafudaError):
            changes = {"deals": (*earlier, other), "actions": actions, "seed": rng.getrandbits(64)}
            twin = dataclasses.replace(record, **changes).final()
            if (twin.player, twin.phase, twin.events(seat)) == (game.player, game.phase, game.events(seat)):
                return twin
    return dataclasses.replace(record, seed=rng.getrandbits(64)).final()


def is_swapped(twin, game):
    return (twin.hands, twin.stock) != (game.hands, game.stock)
