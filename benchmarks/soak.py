"""Random matches in compiled code, with every position checked. games.py runs it."""

from typing import Any

import numba
import numpy as np

from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import ALL_CARDS, CARDS, count, only
from hanafuda_env.engine.rng import mix, pick, stream
from hanafuda_env.engine.state import PLAYING, card_at, pending_cards


def _play(states: Any, rules: Any, zones: Any, words: Any, limits: Any, matches: int, seed: int) -> Any:
    state, (actions, max_decisions) = states[0], limits
    faults = decisions = 0
    for number in range(matches):
        match.new_match(state, rules[0], stream(seed, number))
        left = max_decisions
        while state.status == PLAYING:
            cards = state.field | pending_cards(state)
            held = count(cards) + CARDS - state.top
            for word in zones:
                cards, held = cards | words[word], held + count(words[word])
            for place in range(state.top, CARDS):
                cards |= only(card_at(state, place))
            legal = interface.legal(state, rules[0])
            sound = cards == ALL_CARDS and held == CARDS and legal != 0 and legal >> actions == 0 and left > 0
            for seat in range(state.players):
                sound &= count(state.hands[seat]) == state.hand_sizes[seat]
            if not sound:
                faults += 1
                break
            match.advance(state, rules[0], pick(mix(state.seed + np.uint64(decisions)), legal))
            decisions, left = decisions + 1, left - 1
    return faults, decisions


_compiled = numba.njit(_play, _nrt=False)


def faults_in(setup: Setup, matches: int, seed: int) -> tuple[int, int]:
    """How many matches lost or doubled a card, offered no action, or ran too long; and the decisions."""
    spec, states = setup.spec, setup.new_states(1)
    fields: Any = spec.state.fields
    starts = [fields[zone][1] // 8 for zone in ("hands", "captures", *spec.zones)]
    zones = np.array([start + seat for start in starts for seat in range(setup.players)])
    limits = spec.num_actions, setup.rounds * spec.max_decisions(setup.rules)
    return _compiled(states, setup.compiled_rules, zones, states.view(np.int64), limits, matches, seed)
