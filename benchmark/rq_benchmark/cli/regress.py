"""`rqbench regress`."""

from pathlib import Path

from rq_agent.support.errors import InputError, refuse_idle
from rq_benchmark.cli.common import Count, Json, show


def regress(
    *,
    scores: Path | None = None,
    update: bool = False,
    pool: Path | None = None,
    pool_runs: Count | None = None,
    profile: str | None = None,
    workers: Count | None = None,
    pins: Path = Path("baselines/pins"),
    as_json: Json = False,
) -> int:
    """Check each stage against its pins, and name any that changed.

    Exits 0 if all is well, 1 for a regression, and 3 if the pins are not comparable.

    Args:
        scores: Also test these records of `rqbench benchmark --profile ci` against the pinned
            scores.
        update: Pin what each stage gives now.
        pool: With --update: also pin the scores, by running the profile on other seeds in this
            folder.
        pool_runs: Runs an arm in the pool. By default, 15.
        profile: The profile that the pool stands for. By default, ci.
        workers: Processes that run the pool. By default, one a core.
        pins: The folder of pins.
    """
    if not pins.is_dir():
        raise InputError(
            f"There is no folder {pins}. The pins come with rqbench's source: run this at the "
            "root of a checkout, or give their folder with --pins."
        )
    if update and scores:
        raise InputError("--scores checks and --update pins. To pin the scores, give --pool DIR.")
    if pool and not update:
        raise InputError("--pool makes new pins. Add --update, or check with --scores DIR.")
    if not pool:
        refuse_idle("without --pool", pool_runs=pool_runs, profile=profile, workers=workers)

    from rq_agent.support.stored import read_json
    from rq_benchmark.plan import load_plan
    from rq_benchmark.regression import exact, gate
    from rq_benchmark.regression import pool as statistical

    if not update:
        outcome = gate.check(pins, scores)
        show(gate.render(outcome), outcome, as_json)
        return outcome.exit_code

    for name, kind in (exact.EXACT, exact.ExactPins), (statistical.SCORES, statistical.ScorePins):
        try:
            if (pins / name).exists() and (pool or name == exact.EXACT):
                read_json(pins / name, kind, "file of pins")
        except InputError as error:
            raise InputError(
                f"--update would replace {pins / name}, which it cannot read as pins. Move it away."
            ) from error
    calibration, text = None, f"Pinned each stage in {pins}. The pinned scores are as they were."
    if pool:
        runs = 15 if pool_runs is None else pool_runs
        calibration = statistical.update(pins, load_plan(profile or "ci"), pool, runs, workers)
        text = (
            f"Pinned each stage and the scores in {pins}.\n{gate.render_calibration(calibration)}"
        )
    exact.update(pins)
    show(text, {"exit_code": gate.FINE, "calibration": calibration}, as_json)
    return gate.FINE
