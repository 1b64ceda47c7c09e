"""The review of one finished match: its positions, the master's advice on each move, and its luck."""

from collections.abc import AsyncIterator, Callable

from hanafuda_agents.analysis.match_luck import SeatLuck, match_luck
from hanafuda_app.web.agent_pool import AgentPool
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Json, position_message
from hanafuda_app.web.review_steps import ReviewStep, steps_by_seat
from hanafuda_env import Record


class Reviewer:
    """`names` gives the seats' names as one seat's person reads them."""

    def __init__(
        self, record: Record, agents: AgentPool, opponent: str, names: Callable[[int], list[str]]
    ) -> None:
        self._record, self._agents, self._opponent, self._names = record, agents, opponent, names
        self._steps: list[list[ReviewStep]] = []
        self._advice: dict[tuple[int, int], Json] = {}
        self._luck: list[SeatLuck] | None = None

    async def _steps_of(self, seat: int) -> list[ReviewStep]:
        if not 0 <= seat < self._record.players:
            raise Refusal(f"The match has the seats 0 to {self._record.players - 1}.")
        self._steps = self._steps or await self._agents.quickly(steps_by_seat, self._record)
        return self._steps[seat]

    async def position(self, reader: int, seat: int, step: int) -> Json:
        steps = await self._steps_of(seat)
        if not 0 <= step < len(steps):
            raise Refusal(f"The review has the steps 0 to {len(steps) - 1}.")
        view, events_shown, action = steps[step]
        is_over = step == len(steps) - 1 and self._record.is_over
        message = position_message(view, self._names(reader), events_shown, is_over)
        return {"type": "review", "step": step, "steps": len(steps), "played": action, **message}

    async def advice(self, seat: int, step: int) -> Json:
        if (seat, step) not in self._advice:
            self._advice[seat, step] = await self._agents.advise(self._steps[seat][step].view, self._opponent)
        return {"type": "advice", "number": None, "step": step, "seat": seat, **self._advice[seat, step]}

    async def analysis(self, seat: int) -> AsyncIterator[Json]:
        """One step at a time, so that other tables' hints come in between."""
        steps = await self._steps_of(seat)
        outline = [
            {
                "round": view.round,
                "played": action,
                "name": None if action is None else view.setup.spec.action_name(action),
            }
            for view, _, action in steps
        ]
        yield {"type": "outline", "seat": seat, "steps": outline}
        for step, (_, _, action) in enumerate(steps):
            if action is not None:
                yield await self.advice(seat, step)
        if self._luck is None:
            self._luck = await self._agents.in_turn(match_luck, self._record)
        yield {"type": "luck", "seat": seat, "luck": self._luck[seat].to_dict() if self._luck else None}
