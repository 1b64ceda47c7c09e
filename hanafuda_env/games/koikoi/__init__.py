"""Koi-Koi, for two players. docs/games/koikoi.md has the rules."""

from pathlib import Path

from hanafuda_env.core.layouts import Piles
from hanafuda_env.core.spec import GameSpec
from hanafuda_env.games.koikoi import hidden, observation, play, rules, state, strategy
from hanafuda_env.games.koikoi.afterstates import codebook, rows
from hanafuda_env.games.koikoi.columns import KoiKoiColumns
from hanafuda_env.games.koikoi.from_cards import build_state
from hanafuda_env.games.koikoi.narrator import KoiKoiNarrator
from hanafuda_env.games.koikoi.view import KoiKoiView

__all__ = ["SPEC", "play", "rows", "strategy"]  # importing a compiled module supplies its functions

SPEC = GameSpec(
    name="koikoi",
    title="Koi-Koi",
    players=(2,),
    deal_sizes=lambda players: (state.HAND_SIZE, state.FIELD_SIZE),
    redeals="four of a month on the field, two lucky hands, or a hand or a field that they deal again",
    own_actions=("stop", "koi-koi"),
    charted_actions={"koikoi": state.KOIKOI},
    phases=state.PHASES,
    decision_kinds={"play": "plays", "pick_hand": "picks", "pick_stock": "picks", "decide": "koi-koi calls"},
    events=state.EVENTS,
    events_without_tokens=("draw", "yaku", "bonus", "score"),
    event_names=rules.event_names,
    state=state.STATE,
    rules_type=rules.KoiKoiRules,
    presets=("classic", "bonus", "japan", "bga", "tiny", "small"),
    preset_folder=Path(__file__).with_name("presets"),
    compile_rules=rules.compile_rules,
    yaku=rules.held_yaku,
    max_points=rules.max_points,
    max_decisions=lambda rules: 4 * 2 * rules.hand_size,  # each turn has a play, two picks and a call
    view_type=KoiKoiView,
    narrator=KoiKoiNarrator(),
    columns=KoiKoiColumns(),
    layouts=lambda players: (observation.OBSERVATION, observation.WITH_HIDDEN),
    codebook=codebook.CODEBOOK,
    piles=lambda players: Piles(("captures",), ("opponent_captures",), ("field",)),
    winner_deals=True,
    solvable=True,
    winning_lead=rules.winning_lead,
    retrace=hidden.retrace,
    from_cards=build_state,
)
