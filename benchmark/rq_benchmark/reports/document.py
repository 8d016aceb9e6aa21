"""What the report says, in order. The templates give it its two forms."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rq_baselines.published import AGENTS
from rq_benchmark.display.counts import format_count
from rq_benchmark.reports.efficiency import efficiency_figure, published_caption
from rq_benchmark.reports.paper import figures
from rq_benchmark.reports.paper.sentences import against_bbf, bbf_sentence, describe, introduce
from rq_benchmark.reports.paper.table2 import Row, game_table, key
from rq_benchmark.reports.ranking import Ranking
from rq_benchmark.reports.ranking_figure import ranking_figure
from rq_benchmark.reports.results import Results, counted, file_name, game_title
from rq_benchmark.reports.style import render
from rq_benchmark.reports.tables import Table
from rq_benchmark.reports.transfer import RIVALS, Transfer, ratio_table


@dataclass
class Picture:
    name: str
    files: dict[str, bytes]  # by suffix
    caption: str
    wide: bool = False


class Heading(NamedTuple):
    heading: str


class Command(NamedTuple):
    command: str


type Part = str | Heading | Table | Command | list[Picture]


def table2_parts(results: Results, rows: dict[str, list[Row]]) -> Iterator[str | Table]:
    if not rows:
        yield "There is no Table 2: it needs a finished run of a [[train]] block on one game."
        return
    for game, arms in results.trained().items():
        if game in rows:
            yield game_table(game_title(game, results.titles), rows[game])
        yield from (describe(runs, results) for runs in arms)
    for runs in results.finished("train"):
        if len(runs.settings.games) > 1:
            yield f"{runs.label} trained on {runs.title} at once, so it has no one score."
    yield from (bbf_sentence(*item) for item in against_bbf(results).items())
    yield key(results)


def efficiency_parts(results: Results) -> Iterator[Part]:
    by_game = {game: arms for game, arms in results.trained().items() if arms}
    if by_game:
        caption = (
            "Coloured lines are the mean scores of training episodes, averaged over runs and "
            "named by agent, reward and protocol. Filled dots are frozen play at the end."
        )
        if sources := published_caption(list(by_game)):
            caption += f" Hollow marks are published. {sources}"
        files = render(efficiency_figure(by_game, results))
        yield [Picture("score-against-frames", files, caption, wide=len(by_game) > 1)]


def figure5_parts(results: Results) -> Iterator[Part]:
    pictures = [
        Picture(
            f"figure5-{runs.name}",
            render(figures.figure5(runs, results)),
            f"Frozen play during the training of {introduce(runs)}. Thin lines are runs, and the "
            "band is a 95% interval over runs where there are several.",
        )
        for runs in results.finished("train", "scratch", "transfer")
        if len(runs.settings.evaluate_at) > 1
    ]
    yield pictures or "Not drawn: no finished run was tested at several points of its training."


def figure6_parts(transfers: list[Transfer], results: Results) -> Iterator[Part]:
    tested = [each for each in transfers if each.tested]
    if not tested:
        yield "Not drawn: this profile tests no transfer."
        return
    yield (
        "The run is the unit. The verdict rests on area, the mean height of a run's training "
        "score over frames; the other measures have Holm's correction. The shuffled source is the "
        "same policy attached to the wrong relations. The state-blind source only repeats the "
        "policy's favourite actions. Each pair is tested alone, with no correction across pairs."
    )
    for each in tested:
        yield Heading(each.title)
        if each.drawable:
            yield from _transfer_parts(each, results)
        else:
            yield "Not drawn: scratch or transfer has no finished run."


def _transfer_parts(transfer: Transfer, results: Results) -> Iterator[Part]:
    runs = transfer.arms["transfer"]
    source_frames = format_count(max(record.source_frames for record in runs.records))
    yield (
        f"Transfer is {introduce(runs)}, each run from its own source of up to {source_frames} "
        f"frames. {runs.choices}"
    ).strip()
    yield [
        Picture(
            f"figure6-{runs.name}-episodes",
            render(figures.figure6_by_episodes(transfer)),
            "As the paper draws it, averaging all episodes so far until there are "
            f"{figures.WINDOW:,}. Thin lines are runs; a thick line is their mean. "
            "By episodes, an agent that survives longer gets more frames to learn from.",
        ),
        Picture(
            f"figure6-{runs.name}-frames",
            render(figures.figure6_by_frames(transfer, results)),
            f"By frames, with the controls. {figures.BY_FRAMES}",
        ),
    ]
    yield from map(transfer.sentence, RIVALS)
    if (table := transfer.table()).rows:
        yield table
    if notes := transfer.notes():
        yield " ".join(notes)


def described_blocks(transfers: list[Transfer]) -> dict[str, list[Transfer]]:
    blocks = defaultdict(list)
    for each in transfers:
        if not (each.tested or each.pair.parts):  # parts have a section of their own
            blocks[each.pair.block].append(each)
    return {name: pairs for name, pairs in blocks.items() if any(p.drawable for p in pairs)}


def pairs_parts(transfers: list[Transfer]) -> Iterator[Part]:
    for block, pairs in described_blocks(transfers).items():
        runs = next(each for each in pairs if each.drawable).arms["transfer"]
        caption = (
            f"The area under transfer's training curve over scratch's, for {introduce(runs)}. "
            "Blue is above 1 and red below. This only describes: there are no controls and no "
            "tests, and among many pairs some stand out by chance. A blank is a game with itself, "
            "a pair without runs, "
            "or a scratch score of zero or less."
        )
        yield [
            Picture(f"pairs-{block}", render(figures.pairs_figure(*ratio_table(pairs))), caption)
        ]


def ranking_parts(rankings: list[Ranking], results: Results) -> Iterator[Part]:
    for each in rankings:
        caption = (
            "Above, each point's frozen score. Below, its choices. On the right, how far the "
            "points with a choice lie from the mean of all that had to choose and could win. "
            "That only describes: they differ in other choices too."
        )
        yield each.sentence()
        files = render(ranking_figure(each, results))
        yield [Picture(f"sweep-{each.name}", files, caption, wide=True)]
        yield each.table()


def given_parts(results: Results) -> Iterator[Part]:
    played = (
        game_title(game, results.titles)
        for arm in results.plan.arms.values()
        for game in arm.settings.games
    )
    yield (
        "DQN, BBF and the other deep agents learn to see from pixels, and their frames pay for "
        "that. Here perception is given, game by game "
        f"({', '.join(dict.fromkeys(played))}): a written description or a "
        "detector says which colours and shapes are the agent, obstacles, trophies, shots and "
        "walls, and where the playfield and gauges lie. The relations are written too. Neither "
        "is counted in the frames, so fewer frames does not mean a better learner from pixels."
    )
    yield (
        "Deaths are inferred from the screen, and an agent may "
        "learn from them. No agent is shown the emulator's RAM or its count of lives."
    )


def reproduce_parts(results: Results, rows: list[Row]) -> Iterator[Part]:
    profile = shlex.quote(file_name(results.plan.name))
    yield Command(f"rqbench benchmark --profile {profile} --out DIR\nrqbench report DIR")
    yield "The first command makes the runs and this report. The second only redraws it."
    records = [record for runs in results.arms.values() for record in runs.records]
    if records:
        versions = sorted({f"{name} {v}" for each in records for name, v in each.versions.items()})
        commits = sorted({record.commit or "unknown" for record in records})
        parts = sorted({f"{kind} {v}" for each in records for kind, v in each.parts.items()})
        frames = format_count(sum(record.frames for record in records))
        yield (
            f"{counted(len(records), 'run')} learned from {frames} frames, with "
            f"{', '.join(versions)}. Commit: {', '.join(commits)}. plan.json lists every setting "
            "and seed."
        )
        yield f"Behaviour versions: {', '.join(parts)}. `rqbench verify DIR` plays runs again."
    quoted = {row.source for row in rows}
    sources = {s.citation: s for _, s in AGENTS.values() if s.short_citation in quoted}
    if sources:
        yield Heading("Published scores")
    for source in sources.values():
        yield f"{source.citation}. Not verified: {source.inferred}."
