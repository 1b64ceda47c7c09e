import subprocess
import sys

FIRST_USES = """
import hanafuda_agents, hanafuda_env

game = hanafuda_env.Game(seed=3)
for name in ("easy", "hard,simulations=5", "nightmare,nodes=100", "champion", "master,simulations=8"):
    game.step(hanafuda_agents.load(name).act(game))
print(game)
hanafuda_agents.arena(["easy", "random"], rounds=2, matches=2, luck_adjusted=True, workers=1)
hanafuda_env.View.from_cards(hand=range(0, 32, 4), field=range(1, 33, 4))
hanafuda_env.vector(num_envs=2, version=1).reset()
"""


def test_after_it_a_game_and_its_agents_start_without_compiling(hanafuda):
    status, out, _ = hanafuda("compile Koi-Koi koikoi")
    first, *parts = out.splitlines()
    assert (status, first) == (0, "Compiling koikoi, in 4 parts.")
    assert [(line[:15], line[-2:]) for line in parts] == [(f"[{n}/4] Koi-Koi, ", " s") for n in (1, 2, 3, 4)]
    done = subprocess.run([sys.executable, "-c", FIRST_USES], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_unknown_game_is_refused_before_anything_is_compiled(hanafuda):
    status, out, err = hanafuda("compile koikoi sakra")
    assert (status, out) == (1, "")
    assert "Did you mean 'sakura'?" in err
