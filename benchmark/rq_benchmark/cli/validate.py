"""`rqbench validate` and `trial`."""

from pathlib import Path

from rq_benchmark.cli.common import Count, Json, show
from rq_benchmark.cli.playing import PLAIN, Flavoured

NOT_VALID = 1


def validate(
    relations: str,
    /,
    *,
    source: str = "riverraid",
    target: str = "chopper_command",
    out: Path = Path("runs/validate"),
    as_json: Json = False,
) -> int:
    """Check a relation set: its form, its declared laws, and what it says in recorded play.

    It exits with 1 if there is an error. Warnings leave it at 0.

    Args:
        relations: paper, paper-split, paper-tuned, rich, or your own as file.py:attr.
        source: Warn of relations that fire in only one of this game and the target.
        target: The game to transfer to.
        out: The folder for a picture of each failure. It is made only if there is one.
    """
    from rq_benchmark import validation

    report = validation.validate(relations, source=source, target=target, out=out)
    show(validation.render(report), report, as_json)
    return 0 if report.valid else NOT_VALID


def trial(
    relations: str,
    /,
    *,
    game: str,
    out: Path,
    against: str | None = None,
    agent: str = "rq-net",
    frames: Count = 100_000,
    runs: Count = 5,
    first_seed: Count = 0,
    protocol: str = "paper",
    flavour: Flavoured = PLAIN,
    workers: Count | None = None,
    as_json: Json = False,
) -> None:
    """Train with and without new relations, and test whether they help. Run again, it resumes.

    Args:
        relations: The set to judge, as file.py:attr or a built-in name.
        game: A ROM id such as riverraid, or a description in a .toml file.
        out: The folder for the runs.
        against: The set to beat. By default, the one that RELATIONS extends.
        agent: rq, rq-causal, rq-net, or your own as file.py:attr.
        frames: The budget of each run, like 400k.
        runs: Runs with each set. With fewer than 4, no difference can be shown.
        first_seed: Runs take this seed and the following ones.
        protocol: paper, machado or dopamine.
        workers: Processes to use. By default, one a core.
    """
    from rq_agent.env.choices import Choices
    from rq_benchmark import stats
    from rq_benchmark.validation import trial as trials

    against = against or trials.extended_set(relations)
    settings = {"agent": agent, "frames": frames, "runs": runs, "first_seed": first_seed}
    comparison = trials.trial(
        relations,
        against,
        out,
        workers,
        games=[game],
        protocol=protocol,
        **settings | flavour.given(),
    )
    task = game + Choices(**flavour.given()).flavour
    title = f"{agent} on {task}: {relations} (new) against {against} (old)."
    show(f"{title}\n{stats.render(comparison, ('old', 'new'))}", comparison, as_json)
