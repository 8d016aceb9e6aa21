"""An arm's curves: which files are its runs, and which reader each one gets."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rq_agent.support.errors import InputError, unknown
from rq_benchmark.records.folder import EPISODES
from rq_benchmark.records.settings import check_range
from rq_benchmark.stats.curves import LARGEST, Curve, Origin
from rq_benchmark.stats.logs import dashboards, own, plain, sb3
from rq_benchmark.stats.logs.log import Counts, Log, Options, Rows
from rq_benchmark.stats.logs.sheet import Sheet, possible_sheets

_MAX_FRAME_SKIP = 1_000
_SHEETS: dict[str, tuple[Callable[[Sheet], bool], Callable[[Sheet, Options], list[Log]]]] = {
    "monitor": (sb3.is_monitor, sb3.read_monitor),
    "progress": (sb3.is_progress, sb3.read_progress),
    "TensorBoard": (dashboards.is_tensorboard, dashboards.read_tensorboard),
    "Weights & Biases": (dashboards.is_wandb, dashboards.read_wandb),
}
# The options that only some formats have a use for.
_TAKEN_BY = {
    "rows": {"table", "TensorBoard", "Weights & Biases"},
    "run_column": {"table"},
    "x_column": {"table", "TensorBoard", "Weights & Biases"},
    "score_column": {"table", *_SHEETS},
    "x_counts": {"table"},
    "pattern": {"folder"},
}
_SB3 = ("monitor", "progress", "evaluations")  # logs of the same run, the most exact first
_WORKER = re.compile(r"\d+\.monitor\.csv", re.IGNORECASE)
_EVALUATION = re.compile(r"(?<![a-z])(eval|test(?![a-z]))", re.IGNORECASE)


def read_curves(
    path: Path | str,
    *,
    rows: Rows | None = None,
    frame_skip: int | None = None,
    source_frames: int | None = None,
    run_column: str | Sequence[str] | None = None,
    x_column: str | Sequence[str] | None = None,
    score_column: str | Sequence[str] | None = None,
    x_counts: Counts | None = None,
    pattern: str | None = None,
) -> list[Curve]:
    """One arm: a file, a run's folder, or a folder with a file or a folder for each run.

    The arguments are the options of `rqbench compare`. Each curve's `origin` says what was read.
    """
    if frame_skip is not None:
        check_range("The frame skip", frame_skip, 1, _MAX_FRAME_SKIP)
    if source_frames is not None:
        check_range("The source's number of frames", source_frames, 0, int(LARGEST))
    if rows not in (None, "episodes", "snapshots"):
        raise unknown("rows", str(rows), ["episodes", "snapshots"])
    if x_counts not in (None, "totals", "lengths"):
        raise unknown("x_counts", str(x_counts), ["totals", "lengths"])
    run, x, score = (
        [names] if isinstance(names, str) else names or []
        for names in (run_column, x_column, score_column)
    )
    search = _Search(Options(rows, frame_skip, run, x, score, x_counts, pattern))
    logs = search.read(Path(path))
    _check_one_arm(logs)
    if unsaid := [log for log in logs if not log.rows]:
        rows = plain.what_rows_are(unsaid)
    given = (option for option in _TAKEN_BY if getattr(search.options, option))
    used = {option: bool(search.forms & _TAKEN_BY[option]) for option in given}
    if frame_skip:
        used["frame_skip"] = any(log.unit.endswith("steps") for log in logs)
    origin = Origin("", search.left_out, used)
    curves = [_curve(log, log.rows or rows, frame_skip, origin) for log in logs]
    if source_frames is not None:
        for curve in curves:
            curve.source_frames = source_frames
    return curves


def _check_one_arm(logs: Sequence[Log]) -> None:
    first: dict[str, Log] = {}
    by_seed: dict[str, Log] = {}
    for log in logs:
        for key, value in log.recipe.items():
            if key != "seed" and (other := first.setdefault(key, log)).recipe[key] != value:
                raise InputError(
                    f"One arm mixes runs of different {key}: {other.name} has "
                    f"{other.recipe[key]}, {log.name} has {value}. Give each arm a folder."
                )
        if (
            "seed" in log.recipe
            and (twin := by_seed.setdefault(log.recipe["seed"], log)) is not log
        ):
            raise InputError(f"{twin.name} and {log.name} share a seed. Keep one of them.")


def _curve(log: Log, rows: Rows | None, skip: int | None, origin: Origin) -> Curve:
    frames, scores, unit, jumpstart, start = log.x, log.scores, log.unit, log.jumpstart, 0.0
    read_as = f"{log.read_as}; rows are {rows}; x counts {unit}"
    if skip and unit.endswith("steps"):
        frames, unit, read_as = frames * skip, "frames", f"{read_as} of {skip} frames"
    if frames.size and not log.whole:
        if frames[0] == 0:
            jumpstart = float(scores[0])
        if rows == "episodes" and (frames[0] == 0 or plain.begins_late(frames)):
            # Either way, the first row covers no frames that we know of.
            start, frames, scores = float(frames[0]), frames[1:], scores[1:]
    return Curve(
        frames,
        scores,
        log.name,
        jumpstart=jumpstart,
        source_frames=log.source_frames,
        budget=log.budget,
        start=start,
        snapshots=rows == "snapshots",
        conditions={**log.conditions, "unit": unit},
        origin=origin._replace(read_as=read_as, parts=log.parts),
    )


class _File(NamedTuple):
    path: Path
    form: str | None  # None if it is of no known format
    sheet: Sheet | None = None


@dataclass
class _Search:
    """Finds the runs under a path, and keeps a list of all that it passes over."""

    options: Options
    left_out: list[str] = field(default_factory=list)
    forms: set[str | None] = field(default_factory=set)  # of what was read

    def read(self, path: Path, nested: bool = False) -> list[Log]:
        if not path.exists():
            raise InputError(f"{path} does not exist. Give a folder of runs or a CSV file.")
        folder = path.parent if path.name == EPISODES else path
        if folder.is_dir() and own.is_run(folder):
            return [own.read_run(folder)]
        if not path.is_dir():
            return self._read_file(self._identify(path))

        self.forms.add("folder")
        entries = sorted(path.iterdir())
        visible = [each for each in entries if not each.name.startswith((".", "__MACOSX"))]
        files = self._choose([self._identify(each) for each in visible if self._wanted(each)])
        folders = [each for each in visible if each.is_dir() and not nested]
        training = [f for f in folders if own.is_run(f) or not _EVALUATION.search(f.name)]
        folders = training if training or files else folders
        workers = [each.sheet for each in files if each.sheet and _WORKER.fullmatch(each.path.name)]
        if workers and len(workers) < len(files):
            other = next(each.path for each in files if each.sheet not in workers)
            raise InputError(
                f"{other} lies beside N.monitor.csv files, which are one run's parallel "
                "environments. Give each run a folder, or choose the files with --pattern."
            )
        if workers:
            self.forms.add("monitor")
            name = f"{path} (its N.monitor.csv files are one run's parallel environments)"
            parts, folders = {path: [sb3.read_parallel(workers, name, self.options)]}, []
        else:
            parts = {each.path: self._read_file(each) for each in files}
        parts |= {each: self.read(each, nested=True) for each in folders}
        used = {*folders, *(each.path for each in files)}
        self.left_out += [str(each) for each in entries if each not in used]
        if not parts:
            raise InputError(
                f"{path} holds no run. Give a folder with a run's folder or CSV file for each "
                "run, and nothing else."
            )
        for part, logs in parts.items():
            if len(logs) > 1 and len(parts) > 1:
                raise InputError(
                    f"{part} holds {len(logs)} runs, like a whole arm. Give it alone, or choose "
                    "one file a run with --pattern."
                )
        return [log for logs in parts.values() for log in logs]

    def _wanted(self, path: Path) -> bool:
        if pattern := self.options.pattern:
            return path.is_file() and path.match(pattern, case_sensitive=False)
        return not path.is_dir() and path.suffix.lower() in (".csv", ".tsv", ".npz")

    def _identify(self, path: Path) -> _File:
        if path.suffix.lower() == ".npz":
            return _File(path, "evaluations" if sb3.is_evaluations(path) else None)
        for sheet in possible_sheets(path):
            named_runs = sheet.has(*self.options.run_column)
            for form, (matches, _) in _SHEETS.items():
                if matches(sheet) and not named_runs:
                    return _File(path, form, sheet)
            if plain.is_plain(sheet, self.options):
                return _File(path, "table", sheet)
        return _File(path, None)

    def _choose(self, files: list[_File]) -> list[_File]:
        """The files of one folder that are read. Stable-Baselines3 logs a run several ways."""
        files = [each for each in files if each.form or each.path.suffix.lower() != ".npz"]
        forms = {each.form for each in files if each.form}
        if len(forms) > 1 and not forms <= set(_SB3):
            raise InputError(
                f"{files[0].path.parent} mixes files of the formats {' and '.join(sorted(forms))}, "
                "which may log the same runs. Choose the files with --pattern."
            )
        if not forms.intersection(_SB3):
            return files
        # A damaged monitor is kept, to be refused.
        kept = [each for each in files if each.form or "monitor" in each.path.name.lower()]
        kept = [
            each
            for each in kept
            if each.form != "monitor" or not _EVALUATION.search(each.path.name)
        ] or kept
        named = [each for each in kept if each.sheet and each.sheet.has(*self.options.score_column)]
        present = {each.form for each in named or kept}
        best = next((form for form in _SB3 if form in present), None)
        return [each for each in kept if each.form in (best, None)]

    def _read_file(self, file: _File) -> list[Log]:
        self.forms.add(file.form)
        if file.form == "evaluations":
            return [sb3.read_evaluations(file.path, self.options)]
        if file.form is None or file.sheet is None:
            raise InputError(
                f"{file.path} has no header that names frames and score, and is of no known "
                "format. Give CSV in UTF-8 with the columns run,frames,score, or name its columns "
                "with --run-column, --x-column and --score-column."
            )
        if file.form == "monitor" and re.search(r"(?<![a-z])eval", file.path.name.lower()):
            raise InputError(
                f"{file.path} is named as a monitor of evaluations, whose lengths are not the "
                "frames of training. Give the training monitors, or evaluations.npz."
            )
        read = plain.read_plain if file.form == "table" else _SHEETS[file.form][1]
        return read(file.sheet, self.options)
