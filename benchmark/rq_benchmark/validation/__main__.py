"""Records the packaged scenes again."""

from rq_agent.perception.games import GAMES
from rq_benchmark.validation.scenes import record

record(tuple(GAMES))
