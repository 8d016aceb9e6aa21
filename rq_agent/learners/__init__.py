"""The agents that learn."""

LEARNERS = {
    "rq": "rq_agent.learners.rq:RQ",
    "rq-net": "rq_agent.learners.rq_net:RQNet",
}
