import pytest

from rq_agent.support.errors import InputError
from rq_baselines.published import AGENTS, published, published_score

GAMES = ["riverraid", "chopper_command", "seaquest", "demon_attack", "phoenix", "space_invaders"]


def test_the_two_cells_of_the_papers_table_carry_different_kinds_of_sd():
    dqn = published_score("riverraid", "dqn", 10_000_000)
    assert (dqn.mean, dqn.sd, dqn.runs, dqn.source.sd_over) == (3166.2, 125.2, 5, "runs")
    assert dqn.source.nearest == "machado"
    rq = published_score("riverraid", "paper_rq", 8_400_000)
    assert (rq.mean, rq.sd, rq.runs, rq.source.sd_over) == (2667.1, 761.7, None, "episodes")


def test_human_play_has_no_budget():
    assert published_score("riverraid", "human").mean == 17118


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_every_agent_once_a_budget(game):
    rows = published(game)
    assert {row.agent for row in rows} | {"paper_rq"} == set(AGENTS)
    assert len({(row.agent, row.frames) for row in rows}) == len(rows)
    assert all((row.sd is None) == (row.source.sd_over is None) for row in rows)
    for agent in ("dqn", "sarsa"):
        assert [row.frames / 1e6 for row in published(game, agent)] == [10, 50, 100, 200]


def test_filters_by_budget():
    assert {row.agent for row in published("phoenix", frames=50_000_000)} == {"dqn", "sarsa"}


def test_a_game_without_published_scores_has_no_rows():
    assert published("my_game") == []


def test_a_misspelt_agent_or_missing_budget_is_named():
    with pytest.raises(InputError, match="Did you mean 'rainbow'"):
        published("riverraid", "rainbo")
    with pytest.raises(InputError, match="Choose from: 10000000, 50000000"):
        published_score("riverraid", "dqn", 400_000)


@pytest.mark.parametrize("agent", ["dreamerv3", "BTR"])
def test_no_op_starts_are_listed_as_a_difference(agent):
    source = published_score("seaquest", agent, 200_000_000).source
    assert "up to 30 no-op starts" in source.protocol
    assert "no-op starts" in source.differences
