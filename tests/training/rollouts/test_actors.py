from hanafuda_env.core.setup import make_setup
from hanafuda_training.rollouts.actors import learner_seats


def test_the_learner_takes_each_side_in_turn_against_others_and_every_seat_in_self_play():
    seats = learner_seats(make_setup("sakura", "pairs", 4, 1), num_envs=3, against_others=2)
    assert seats.tolist() == [[True, False, True, False], [False, True, False, True], [True] * 4]
