"""`rqbench evaluate`."""

from dataclasses import replace

from rq_agent.support.errors import refuse_idle
from rq_benchmark.cli.classes import StockClasses, with_classes
from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import DEFAULTS, Playing


def evaluate(
    policy: str,
    /,
    *,
    episodes: Count = 100,
    playing: Playing = DEFAULTS,
    classes: StockClasses = "",
    as_json: Json = False,
) -> None:
    """Score a policy by frozen play.

    Args:
        policy: A policy.npz, random, or a constant action like constant:FIRE.
        episodes: How many to play.
    """
    from rq_benchmark.display.progress import bar
    from rq_benchmark.evaluation.frozen import control_named
    from rq_benchmark.scheduling.estimate import as_run, warn_if_slow

    if control_named(policy):  # before the weights are imported
        refuse_idle(f"on {policy}, which never looks at the screen", classes=classes or None)
    detector = with_classes(playing.detector or "", classes) or None
    frozen = replace(playing, detector=detector).frozen(policy)
    warn_if_slow([as_run(frozen, episodes)])
    with bar(f"{frozen.agent} on {frozen.spec.name}") as progress:
        result = frozen.evaluate(episodes, progress)
    spread = (
        "from one episode" if result.sd is None else f"SD {result.sd:,.1f} over {episodes} episodes"
    )
    scores = {"mean": result.mean, "sd": result.sd, "scores": result.scores, "seed": frozen.seed}
    game, protocol = frozen.spec.name, frozen.spec.protocol.name
    show(
        f"Mean {result.mean:,.1f}, {spread} ({frozen.spec.task}, protocol {protocol}, "
        f"ε {result.epsilon:g}, seed {frozen.seed}).",
        scores
        | {"game": game, "protocol": protocol, "epsilon": result.epsilon}
        | frozen.spec.flavour._asdict(),
        as_json,
    )
