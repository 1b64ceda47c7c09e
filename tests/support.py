"""Helpers for the tests of every package. They use public names only."""

import contextlib
import dataclasses
import random
from pathlib import Path

import pytest

from hanafuda_env import Game, HanafudaError, card

DATA = Path(__file__).with_name("data")
STOP, KOIKOI = 48, 49

# What the shared suite plays. A new game adds its lines here.
TABLES = [
    {"game": "koikoi", "rules": "classic", "players": 2},
    {"game": "koikoi", "rules": "bonus", "players": 2},
    {"game": "koikoi", "rules": "japan", "players": 2},
]


def table_id(table):
    return "-".join(map(str, table.values()))


every_table = pytest.mark.parametrize("table", TABLES, ids=table_id)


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
    return KOIKOI if KOIKOI in game.legal_actions() else at_random(game, rng)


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
    """The match that the same actions make of another deal and seed, where `seat` has seen the same.

    The cards in the other hands and the stock change places in this round's deal.
    """
    record, rng = game.record(), random.Random(seed)
    *earlier, deal = record.deals
    hidden = sorted(game.view(seat).unseen)

    def opening(deal):
        start = Game(game.name, game.rules, game.players, deals=[deal])
        return start.player, start.phase

    true_opening = opening(deal)
    for _ in range(10_000):
        swap = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
        other = deal | {
            "hands": [[swap.get(one, one) for one in hand] for hand in deal["hands"]],
            "stock": [swap.get(one, one) for one in deal["stock"]],
        }
        # A deal that is dealt again, or that gains or loses a lucky hand, differs in public.
        with contextlib.suppress(HanafudaError):
            if opening(other) == true_opening:
                break
    else:
        raise AssertionError("No other deal fits.")
    return dataclasses.replace(record, deals=(*earlier, other), seed=rng.getrandbits(64)).final()
