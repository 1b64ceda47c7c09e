"""Set deals: from what users write to a checked order of the deck, and back."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from hanafuda_env.cards import DECK, card_list
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import single
from hanafuda_env.engine.log import LOG
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.support.errors import HanafudaError, brief, found_in, whole
from hanafuda_env.support.schema import Index, Schema

_CardList = Annotated[tuple[int, ...], BeforeValidator(card_list)]


class Deal(NamedTuple):
    dealer: int  # NOBODY leaves it to the rules
    deck: bytes  # the hands by seat, the field, the stock from its top; empty leaves it to the seed


FROM_SEED = Deal(NOBODY, b"")


class _WrittenDeal(Schema):
    dealer: Index | None = None
    hands: list[_CardList]
    field: _CardList = ()
    stock: _CardList


def _named(cards: Iterable[int]) -> str:
    return ", ".join(f"{card} ({DECK[card].name})" for card in sorted(cards))


def _check(setup: Setup, written: _WrittenDeal) -> Deal:
    hand_size, field_size = setup.deal_sizes
    if len(written.hands) != setup.players:
        raise HanafudaError(f"It needs {setup.players} hands, not {len(written.hands)}.")
    deck = [card for zone in (*written.hands, written.field, written.stock) for card in zone]
    setup.check_in_play(deck)
    faults = {
        "repeated": [card for card, times in Counter(deck).items() if times > 1],
        "missing": list(set(setup.cards) - set(deck)),
    }
    if any(faults.values()):
        found = "; ".join(f"{fault}: {_named(cards)}" for fault, cards in faults.items() if cards)
        raise HanafudaError(f"Each card must be dealt once; {found}.")
    for seat, hand in enumerate(written.hands):
        if len(hand) != hand_size:
            raise HanafudaError(f"The hand of seat {seat} needs {hand_size} cards, not {len(hand)}.")
    if len(written.field) != field_size:
        raise HanafudaError(f"The field needs {field_size} cards, not {len(written.field)}.")
    dealer = NOBODY if written.dealer is None else whole("dealer", written.dealer, 0, setup.players - 1)
    order = np.frombuffer(bytes(deck), np.uint8)
    if single.deal(setup.new_states(1), setup.compiled_rules, order, np.zeros(1, LOG)) == single.REFUSED:
        raise HanafudaError(f"The rules would deal it again: it has {setup.spec.redeals}.")
    return Deal(dealer, bytes(deck))


def read_deals(setup: Setup, deals: object) -> tuple[Deal, ...]:
    if isinstance(deals, str | bytes | Mapping) or not isinstance(deals, Iterable):
        raise HanafudaError(f"deals is a list with one deal a round, not {brief(deals)}.")
    checked = []
    for number, entry in enumerate(deals):
        if number == setup.rounds:
            raise HanafudaError(f"There are more deals than the match's {setup.rounds} rounds.")
        written = _WrittenDeal.parse(entry, f"deals[{number}]")
        with found_in(f"deals[{number}]"):
            checked.append(_check(setup, written))
    return tuple(checked)


def write_deal(setup: Setup, deal: Deal) -> dict[str, Any]:
    hand_size, field_size = setup.deal_sizes
    in_hands = hand_size * setup.players
    return {
        "dealer": deal.dealer,
        "hands": [sorted(deal.deck[start : start + hand_size]) for start in range(0, in_hands, hand_size)],
        "field": sorted(deal.deck[in_hands : in_hands + field_size]),
        "stock": list(deal.deck[in_hands + field_size : len(setup.cards)]),
    }
