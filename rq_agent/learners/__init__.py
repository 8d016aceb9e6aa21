"""The agents that learn."""

LEARNERS = {
    "rq": "rq_agent.learners.rq:RQ",
    "rq-causal": "rq_agent.learners.rq_causal:RQCausal",
    "rq-net": "rq_agent.learners.rq_net:RQNet",
}
