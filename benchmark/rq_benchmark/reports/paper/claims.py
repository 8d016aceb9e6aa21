"""The paper's claims, judged by the runs of the paper's own agent on the paper's games."""

from statistics import fmean, linear_regression
from typing import Literal

from msgspec import Struct

from rq_baselines.published import published_score
from rq_benchmark.display.counts import format_count
from rq_benchmark.records.folder import Record
from rq_benchmark.reports.paper.sentences import (
    SHORT,
    coverage_caveat,
    introduce,
    length_caveat,
    protocol_caveat,
    score_phrase,
)
from rq_benchmark.reports.paper.table2 import DQN_FRAMES, PAPER_FRAMES
from rq_benchmark.reports.results import Results, Runs, counted
from rq_benchmark.reports.scores import Sample, difference, mean_interval, scores
from rq_benchmark.reports.transfer import RIVALS, Transfer, effect
from rq_benchmark.stats import Estimate

SOURCE, TARGET = "riverraid", "chopper_command"
COMPARABLE = 0.8  # of DQN's score; the paper calls 0.84 comparable
CURVE_EPISODES, TRANSFER_EPISODES = 500, 1000  # in the paper
_RELATIONS = (None, "paper", "paper-split", "paper-tuned")
_REWARDS = (None, "near", "away", "move", "travel", "distance", "score")
_LEFT_OPEN = {"alpha", "initial_q", "initial_spread"}

type Finding = Literal[
    "supported", "not supported", "inconclusive", "runs missing", "not tested by this profile"
]
_FINDINGS: dict[str, Finding] = {"better": "supported", "inconclusive": "inconclusive"}


class Claim(Struct, frozen=True):
    claim: str
    verdict: Finding
    evidence: str
    caveat: str = ""
    short: bool = False  # the runs are far shorter than the paper's

    @property
    def headline(self) -> str:
        tested = self.verdict != "not tested by this profile"
        return self.verdict + (" in short runs" if self.short and tested else "")


def judge_claims(results: Results, transfers: list[Transfer]) -> list[Claim]:
    trained = [
        runs for runs in results.arms.values() if runs.arm.role == "train" and _is_papers(runs)
    ]
    pairs = [
        each
        for each in transfers
        if each.tested and _is_papers(each.source) and each.arms["transfer"].settings.task == TARGET
    ]
    pair = max(pairs, key=lambda each: _rank(each.arms["transfer"]), default=None)
    return [
        _comparable(trained),
        _rising(trained),
        _transferring("With transfer, the agent starts higher.", "jumpstart", pair),
        _transferring("With transfer, learning is more stable.", "instability", pair),
        _transferring("Knowledge transfers from River Raid to Chopper Command.", "area", pair),
    ]


def _is_papers(runs: Runs) -> bool:
    """Any reading will do, but not another γ or ε, nor relations or a reward of one's own."""
    s = runs.arm.settings
    as_written = s.relations in _RELATIONS and s.parameters.keys() <= _LEFT_OPEN
    return (s.agent, s.task) == ("rq", SOURCE) and as_written and s.reward in _REWARDS


def _paid_points(runs: Runs) -> bool:
    return runs.settings.reward == "score" or bool(runs.settings.reading.get("points"))


def _rank(runs: Runs) -> tuple[bool, bool, int]:
    """A claim rests on the longest arm paid by Eq. 5, or the first of equals: never the best."""
    finished = bool(runs.records)
    return finished, not _paid_points(runs), runs.frames if finished else 0


def _untested(claim: str, planned: bool, needs: str) -> Claim:
    if planned:
        return Claim(claim, "runs missing", "The runs that would test it have not finished.")
    return Claim(claim, "not tested by this profile", f"It needs {needs}.")


def _finding(gap: Estimate | None) -> Finding:
    if gap is None or gap.low <= 0 < gap.high:
        return "inconclusive"
    return "supported" if gap.low > 0 else "not supported"


def _caveats(runs: Runs, *others: str) -> str:
    paid = "It is paid the game's score, which the paper's reward leaves out." * _paid_points(runs)
    single = "A single run cannot settle it." * (len(runs.records) == 1)
    return " ".join(filter(None, (single, *others, paid)))


def _comparable(trained: list[Runs]) -> Claim:
    claim = "RQ-learning is comparable to DQN on River Raid, in fewer frames."
    fewer = [r for r in trained if (r.frames if r.records else r.settings.budget) < DQN_FRAMES]
    runs = max(fewer, key=_rank, default=None)
    if runs is None or not runs.records:
        return _untested(claim, bool(runs), "runs of rq on River Raid, under 10M frames")
    score, dqn = scores(runs)[0], published_score(SOURCE, "dqn", DQN_FRAMES)
    bar = Sample(COMPARABLE * dqn.mean, COMPARABLE * (dqn.sd or 0), dqn.runs or 1)
    gap, paper = difference(score.over_runs, bar), published_score(SOURCE, "paper_rq", PAPER_FRAMES)
    evidence = (
        f"{introduce(runs)} scores {score_phrase(score)}: {score.mean / dqn.mean:.0%} of DQN's "
        f"{dqn.mean:,.0f} at {format_count(DQN_FRAMES)} frames, where the paper reports "
        f"{paper.mean:,.0f}. We take comparable to mean at least {COMPARABLE:.0%}, {bar.mean:,.0f}."
    )
    if gap:
        evidence += f" Ours differs from that by {gap.low:+,.0f} to {gap.high:+,.0f}, at 95%."
    if any(other.records for other in fewer if other is not runs):
        evidence += " Table 2 has its other rewards and budgets."
    short = length_caveat(runs)
    caveat = _caveats(runs, short, coverage_caveat(runs), protocol_caveat(runs))
    return Claim(claim, _finding(gap), evidence, caveat, bool(short))


def _rising(trained: list[Runs]) -> Claim:
    claim = "Its score rises as the episodes go by."
    curved = [runs for runs in trained if len({*runs.settings.evaluate_at} - {0}) > 1]
    runs = max(curved, key=_rank, default=None)
    if runs is None or not runs.records:
        return _untested(
            claim, bool(runs), "rq on River Raid, tested at several points of training"
        )
    rises = [_rise(record) for record in runs.records]
    gap = mean_interval(rises)
    interval = f" (95% interval over runs {gap.low:+,.0f} to {gap.high:+,.0f})" if gap else ""
    evidence = (
        f"For {introduce(runs)}, a straight line through the frozen scores changes by "
        f"{fmean(rises):+,.0f} points from the first test to the last{interval}. "
        f"The untrained agent's test is left out.{_against_untrained(runs)}"
    )
    episodes = _episodes(runs)
    short = episodes < SHORT * CURVE_EPISODES
    caveat = f"A run lasts {counted(episodes, 'episode')}; the paper's lasts {CURVE_EPISODES}."
    return Claim(claim, _finding(gap), evidence, _caveats(runs, caveat * short), short)


def _rise(record: Record) -> float:
    tests = [(each.episodes, each.mean) for each in record.evaluations if each.episodes]
    episodes, means = zip(*tests, strict=True)
    span: int = episodes[-1] - episodes[0]
    return linear_regression(episodes, means).slope * span if span else 0


def _against_untrained(runs: Runs) -> str:
    """A flat line says nothing of its height: training may have made the agent worse."""
    if runs.settings.evaluate_at[0] != 0:
        return ""
    tests = [[each.mean for each in record.evaluations] for record in runs.records]
    before, after = [run[0] for run in tests], [fmean(run[1:]) for run in tests]
    gap = mean_interval([late - early for early, late in zip(before, after, strict=True)])
    interval = f" (change {gap.low:+,.0f} to {gap.high:+,.0f}, at 95%)" if gap else ""
    later = f"the later tests average {fmean(after):,.0f}{interval}"
    return f" It scores {fmean(before):,.0f}, and {later}."


def _episodes(runs: Runs) -> int:
    return round(fmean(len(curve.scores) for curve in runs.curves))


def _transferring(claim: str, measure: str, pair: Transfer | None) -> Claim:
    if pair is None or not (pair.drawable and pair.source.records):
        needs = "a tested transfer of rq from River Raid to Chopper Command"
        return _untested(claim, bool(pair), needs)
    runs = pair.arms["transfer"]
    source, target = _episodes(pair.source), _episodes(runs)
    short = min(source, target) < SHORT * TRANSFER_EPISODES
    lengths = (
        f"A source run lasts {counted(source, 'episode')} and a transfer run {target:,}. The "
        f"paper's source lasts {TRANSFER_EPISODES:,}, and its figure averages over as many."
    )
    verdict, evidence = _knowledge(pair) if measure == "area" else _secondary(pair, measure)
    evidence += f" The agent is {introduce(runs)}."
    return Claim(claim, verdict, evidence, _caveats(runs, lengths * short), short)


def _secondary(pair: Transfer, name: str) -> tuple[Finding, str]:
    found = pair.against["scratch"]
    if isinstance(found, str):
        return "inconclusive", pair.sentence("scratch")
    meaning, needs = {
        "jumpstart": ("frozen score before any training", "a test at frame 0"),
        "instability": ("instability (wobble about the trend, over the mean)", "longer runs"),
    }[name]
    if name not in found.secondary:
        return "not tested by this profile", f"It needs {needs}."
    measure = found.secondary[name]
    evidence = f"{effect(meaning, measure)} Both p and the interval have Holm's correction."
    finding = _FINDINGS.get(measure.verdict, "not supported")
    if name == "instability" and (without := pair.uncapped_instability()):
        evidence += f" {pair.cap_sentence()} Without them, transfer's instability is {without}."
        finding = finding if without == measure.verdict else "inconclusive"
    return finding, evidence


def _knowledge(pair: Transfer) -> tuple[Finding, str]:
    """Beating scratch is not enough: "always fire" carries over between any two shooters."""
    findings = {
        "inconclusive" if isinstance(found, str) else _FINDINGS.get(found.verdict, "not supported")
        for found in pair.against.values()
    }
    worst: list[Finding] = ["not supported", "inconclusive", "supported"]
    evidence = "The area under the learning curve must beat scratch and both controls. "
    evidence += " ".join(map(pair.sentence, RIVALS))
    return next(finding for finding in worst if finding in findings), evidence
