import itertools

import pytest

from hanafuda_agents.search.plans import DEFAULT_SIMULATIONS, plan_for

BUDGETS = [*range(1, 300), 500, 1000, 4999, 100_000]


@pytest.mark.parametrize("generation", DEFAULT_SIMULATIONS)
def test_the_stages_spend_exactly_the_budget(generation):
    for budget in BUDGETS:
        draws = plan_for(budget, generation).draws
        assert sum(map(sum, draws)) == budget
        assert all(sum(stages) > 0 and min(stages) >= 0 for stages in draws)


def test_a_larger_budget_looks_further_and_rules_out_less():
    for small, large in itertools.pairwise(plan_for(budget, 2) for budget in (500, 5000, 50_000)):
        assert 0 < large.forecast_share < small.forecast_share <= 1
        assert large.widest_gap > small.widest_gap
        assert large.indifference < small.indifference
