"""`rqbench verify`."""

from pathlib import Path

from rq_benchmark.cli.common import Count, Json, show


def verify(
    folder: Path,
    /,
    *,
    seeds: Count | None = None,
    frames: Count | None = None,
    arms: str | None = None,
    init: Path | None = None,
    own_code: bool = False,
    workers: Count | None = None,
    as_json: Json = False,
) -> int:
    """Play stored runs again, and say whether the episodes are the same.

    Exits 0 if they are, 1 if not, and 3 if another version or processor made them.

    Args:
        folder: A run's folder, or an experiment's.
        seeds: Runs to replay from each arm of an experiment. By default, 2.
        frames: Replay only the start of each run. By default, all of one run, or 50k in an
            experiment.
        arms: Replay only the arms with such names, like "rq-net-*".
        init: The policy that a single transfer run began from.
        own_code: Run the users' code that the records name. Give it only if you trust that code.
        workers: Runs at a time. By default, one a core.
    """
    from rq_benchmark.display.progress import bar
    from rq_benchmark.regression import verification

    with bar(f"replaying {folder}") as progress:
        found = verification.verify(
            folder,
            seeds=seeds,
            frames=frames,
            arms=arms,
            init=init,
            own_code=own_code,
            workers=workers,
            progress=progress,
        )
    show(found.text, found, as_json)
    return found.exit_code
