"""Sakura, for two to seven players and for partnerships. docs/games/sakura.md has the rules."""

import functools
from pathlib import Path

from hanafuda_env.core.spec import GameSpec
from hanafuda_env.games.fishing.columns import FishingColumns
from hanafuda_env.games.fishing.hidden import retrace
from hanafuda_env.games.fishing.observation import piles
from hanafuda_env.games.fishing.state import COUNTING_EVENTS
from hanafuda_env.games.sakura import afterstates, hidden, observation, play, rules, state, strategy
from hanafuda_env.games.sakura.from_cards import build_state
from hanafuda_env.games.sakura.narrator import SakuraNarrator
from hanafuda_env.games.sakura.view import SakuraView

__all__ = ["SPEC", "hidden", "play", "strategy"]  # importing a compiled module supplies its functions

SPEC = GameSpec(
    name="sakura",
    title="Sakura",
    players=(2, 3, 4, 5, 6, 7),
    presets=("classic", "pairs", "trios"),
    deal_sizes=state.deal_sizes,
    redeals="four of a month on the field",
    decision_kinds={
        "play": "plays",
        **dict.fromkeys(("pick_hand", "pick_stock", "wild_hand", "wild_stock"), "picks"),
    },
    max_decisions=lambda rules: 3 * 24 + 12,  # a play and two picks a turn, and the gaji's blocked aims
    zones=("aside",),
    retrace=functools.partial(retrace, {}, {"hiki": state.HIKI}),
    own_actions=state.ACTIONS,
    phases=state.PHASES,
    events=state.EVENTS,
    events_without_tokens=COUNTING_EVENTS,
    history_length=192,
    event_names=rules.event_names,
    state=state.STATE,
    rules_type=rules.SakuraRules,
    preset_folder=Path(__file__).with_name("presets"),
    compile_rules=rules.compile_rules,
    yaku=rules.held_yaku,
    max_points=rules.max_points,
    view_type=SakuraView,
    narrator=SakuraNarrator(),
    columns=FishingColumns(),
    layouts=observation.layouts,
    codebook=afterstates.CODEBOOK,
    piles=piles,
    from_cards=build_state,
    lead_unit=state.LEAD_UNIT,
)
