"""How big a game is, and refusing one that is too big for an exact answer."""

import functools
import math
import random
from typing import NamedTuple

from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.setup import Setup

MAX_HISTORIES = 1_000_000_000  # the time to build the tree goes by these
MAX_INFORMATION_SETS = 50_000_000  # and its memory by these
MAX_HAND_SIZE = 3  # so no hand is lucky, and only the field can cause a redeal
_SAMPLED_MATCHES = 1000
_ADVICE = "The rules tiny and small of Koi-Koi are within reach."


class Size(NamedTuple):
    """With a given dealer."""

    histories: float  # the ways in which the round can go, from the deal to its end
    information_sets: float  # those with a choice, of both seats


def count_deals(setup: Setup) -> int:
    """Of one round's hands and field, with those that are dealt again."""
    hand_size, field_size = setup.deal_sizes
    in_hands = math.prod(
        math.comb(len(setup.cards) - seat * hand_size, hand_size) for seat in range(setup.players)
    )
    return in_hands * math.comb(len(setup.cards) - setup.players * hand_size, field_size)


@functools.lru_cache(maxsize=16)
def estimate_size(setup: Setup) -> Size:
    """Knuth's estimate for a round of Koi-Koi: a random path stands for all that branch off it."""
    rng, histories, information_sets = random.Random(0), 0.0, 0.0
    for seed in range(_SAMPLED_MATCHES):
        game, paths = Game.from_setup(setup, seed), float(count_deals(setup))
        stock = len(game.stock)
        while legal := game.legal_actions():
            if len(legal) > 1:
                held = game.read_by_seat("hand_sizes")[1 - game.mover]
                information_sets += paths / math.comb(stock + held, held)
            game.step(rng.choice(legal))
            turned = stock - len(game.stock)
            paths *= len(legal) * math.perm(stock, turned)
            stock -= turned
        histories += paths
    return Size(histories / _SAMPLED_MATCHES, information_sets / _SAMPLED_MATCHES)


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}" if number < 1e12 else f"{number:.1e}".replace("e+", "e")


def check_solvable(setup: Setup) -> None:
    game, deals = f"{setup.spec.title} under {setup.rules.name} rules", count_deals(setup)
    too_big = f"{game} is too big for an exact answer"
    if deals > MAX_HISTORIES:
        raise HanafudaError(
            f"{too_big}: a round has about {_roughly(deals)} deals, and the limit is {MAX_HISTORIES:,} "
            f"histories. {_ADVICE}"
        )
    if setup.spec.name != "koikoi":
        raise HanafudaError(f"There are no exact answers for {setup.spec.title}. {_ADVICE}")
    if setup.rounds > 1:
        raise HanafudaError(
            f"{too_big} over {setup.rounds:,} rounds, with {deals:,} deals in each. The limit is one round."
        )
    size = estimate_size(setup)
    if size.histories > MAX_HISTORIES or size.information_sets > MAX_INFORMATION_SETS:
        raise HanafudaError(
            f"{too_big}: it has about {_roughly(size.histories)} histories and "
            f"{_roughly(size.information_sets)} information sets, and the limits are {MAX_HISTORIES:,} and "
            f"{MAX_INFORMATION_SETS:,}. {_ADVICE}"
        )
    if setup.deal_sizes[0] > MAX_HAND_SIZE:
        raise HanafudaError(f"{too_big}: the limit is {MAX_HAND_SIZE} cards a hand. {_ADVICE}")
