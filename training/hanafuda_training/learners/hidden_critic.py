"""A critic that sees the hidden cards. It serves training only, and no checkpoint holds it."""

from torch import Tensor, nn

from hanafuda_agents.networks.table_kernels import INPUT_LIMIT

WIDTH = 64


class HiddenCritic(nn.Module):
    """What the hidden cards add to the network's own value."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        last = nn.Linear(WIDTH, 1, bias=False)
        nn.init.zeros_(last.weight)
        self.layers = nn.Sequential(
            nn.Linear(state_size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), last
        )

    def forward(self, state: Tensor) -> Tensor:
        correction: Tensor = self.layers(state.clamp(-INPUT_LIMIT, INPUT_LIMIT))
        return correction.squeeze(-1)
