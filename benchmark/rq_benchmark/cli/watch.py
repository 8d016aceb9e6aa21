"""`rqbench watch`."""

from dataclasses import replace
from pathlib import Path

from rq_benchmark.cli.common import Json, show
from rq_benchmark.cli.playing import DEFAULTS, Playing


def watch(
    policy: str,
    /,
    *,
    out: Path,
    seconds: float = 5,
    start: float = 0,
    playing: Playing = DEFAULTS,
    as_json: Json = False,
) -> None:
    """Write a GIF of a policy playing, with boxes, true relations and the chosen action.

    With random or constant, --relations is the set to show: by default, paper.

    Args:
        policy: A policy.npz, random, or a constant action like constant:FIRE.
        out: The .gif file to write.
        seconds: Its length in game time, at most 300.
        start: Seconds to play before it begins, at most 3600. One episode follows another.
    """
    from rq_agent.relations import load_relations
    from rq_benchmark.display.progress import bar
    from rq_benchmark.evaluation.frozen import control_named
    from rq_benchmark.inspection.watching import record

    only_shown = replace(playing, relations=None, detector=None)
    frozen = (only_shown if control_named(policy) else playing).frozen(policy)
    if not frozen.spec.relations.atoms:  # a control looks at none, but its watcher wants to
        frozen = frozen.seeing(playing.detector, load_relations(playing.relations or "paper"))
    with bar(f"{frozen.agent} on {frozen.spec.name}") as progress:
        pictures = record(frozen, out, seconds, start, progress)
    size = out.stat().st_size
    show(
        f"Wrote {out}: {pictures:,} pictures, {size / 1e6:.2f} MB.",
        {"file": str(out), "pictures": pictures, "bytes": size},
        as_json,
    )
