"""The course of a Gardening round: the deal, and a turn."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, first, month_mates, only, rest
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import emit, emit_to
from hanafuda_env.engine.state import CUT_OFF, NOBODY, lay_out, seat_after, seat_count
from hanafuda_env.games.gardening import effects, knowledge
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.drawing import draw
from hanafuda_env.games.gardening.planting import is_planting, only_planting, plant, plantable
from hanafuda_env.games.gardening.scoring import end_round
from hanafuda_env.games.gardening.state import STATE


@interface.supplies(interface.deal, STATE)
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    lay_out(state, g.HAND_LIMIT, 0)
    for seat in range(seat_count(state)):
        state.gardens[seat] = state.shelves[seat] = 0
    state.turn = state.opened = state.spent = state.chosen = state.acting = 0
    state.phase, state.player, state.visited = g.PLAY, state.dealer, NOBODY
    knowledge.know_nothing(state)
    emit(log, g.DEALT, state.dealer, 0, 0, 0)
    draw(state, log)
    return True


@interface.supplies(interface.legal, STATE)
def legal(state: State, rules: CompiledRules) -> int:
    if state.phase == g.OVER:
        return 0
    hand, garden = state.hands[state.player], state.gardens[state.player]
    if state.phase == g.PLAY:
        others = hand if state.hand_sizes[state.player] > g.HAND_LIMIT else only(g.END_TURN)
        return others | only(g.PLANT) * (plantable(hand, garden) != 0)
    if state.phase == g.PLANTING:
        if not state.chosen:
            return plantable(hand, garden)
        further = hand & month_mates(first(state.chosen)) & ~state.chosen
        return further | only(g.PLANT) * is_planting(state.chosen, garden)
    if state.phase == g.TAKING:
        return state.known[knowledge.COMMON, state.visited]
    return hand if state.phase == g.GIVING else effects.choices_for(state, state.phase, state.acting)


@compiled
def end_turn(state: State, rules: CompiledRules, log: Log) -> None:
    seat = state.player
    emit(log, g.ENDED_TURN, seat, 0, 0, 0)
    state.turn += 1
    state.spent = 0
    if state.top == CARDS:
        end_round(state, g.EXHAUSTED, seat, 0, log)
    elif state.turn >= rules.max_turns:
        end_round(state, g.TIMED_OUT, seat, 0, log)
        if state.round + 1 == state.rounds:
            state.status = CUT_OFF
    else:
        state.player = seat_after(state, seat, 1)
        draw(state, log)


@compiled
def prepare_planting(state: State, action: int, log: Log) -> None:
    """It is made when the mover closes it, or as soon as only one planting has the chosen cards."""
    seat, cards = state.player, state.chosen
    if action != g.PLANT or not cards:
        state.chosen |= 0 if action == g.PLANT else only(action)
        cards = only_planting(state.hands[seat], state.gardens[seat], state.chosen)
    if action != g.PLANT or not cards:
        emit_to(log, only(seat), g.CHOSE, seat, state.chosen, 0, 0)
    if not cards:
        state.phase = g.PLANTING
        return
    state.phase, state.chosen, leaving = g.PLAY, 0, cards
    while leaving:
        knowledge.leave_hand(state, seat, first(leaving))
        leaving = rest(leaving)
    plant(state, seat, cards, g.FROM_HAND, log)


@interface.supplies(interface.step, STATE)
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    if action == g.END_TURN:
        end_turn(state, rules, log)
    elif action == g.PLANT or state.phase == g.PLANTING:
        prepare_planting(state, action, log)
    elif state.phase == g.PLAY:
        effects.shelve(state, action, log)
    else:
        effects.choose(state, action, log)
