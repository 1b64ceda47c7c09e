"""Hachi-hachi, for three players. docs/games/hachihachi.md has the rules."""

import functools
from pathlib import Path

from hanafuda_env.core.spec import GameSpec
from hanafuda_env.games.fishing.columns import FishingColumns
from hanafuda_env.games.fishing.hidden import retrace
from hanafuda_env.games.fishing.observation import piles
from hanafuda_env.games.fishing.state import COUNTING_EVENTS
from hanafuda_env.games.hachihachi import afterstates, hidden, observation, play, rules, state, strategy
from hanafuda_env.games.hachihachi.from_cards import build_state
from hanafuda_env.games.hachihachi.narrator import HachiHachiNarrator
from hanafuda_env.games.hachihachi.view import HachiHachiView

__all__ = ["SPEC", "hidden", "play", "strategy"]  # importing a compiled module supplies its functions

SPEC = GameSpec(
    name="hachihachi",
    title="Hachi-hachi",
    players=(state.SEATS,),
    deal_sizes=lambda players: (state.HAND_SIZE, state.FIELD_SIZE),
    redeals="four of a month on the field",
    decision_kinds={"play": "plays", "pick_hand": "picks", "pick_stock": "picks", "decide": "sage calls"},
    charted_actions={"sage": state.SAGE},
    max_decisions=lambda rules: 4 * state.TURNS,  # a play, two picks and a call
    retrace=functools.partial(retrace, {"sage": state.SAGE}, {}),
    own_actions=state.ACTIONS,
    phases=state.PHASES,
    events=state.EVENTS,
    events_without_tokens=COUNTING_EVENTS,
    history_length=192,
    event_names=rules.event_names,
    state=state.STATE,
    rules_type=rules.HachiHachiRules,
    preset_folder=Path(__file__).with_name("presets"),
    compile_rules=rules.compile_rules,
    yaku=rules.held_yaku,
    max_points=rules.max_points,
    view_type=HachiHachiView,
    narrator=HachiHachiNarrator(),
    columns=FishingColumns(),
    layouts=observation.layouts,
    codebook=afterstates.CODEBOOK,
    piles=piles,
    from_cards=build_state,
    lead_unit=state.LEAD_UNIT,
)
