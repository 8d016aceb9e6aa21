"""Runs the checks in order: form, then laws, then meaning in play."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rq_agent.perception.games import game_id
from rq_agent.relations import RelationSet, World, load_relations
from rq_agent.relations.relation import NO_ATOM, Relation
from rq_agent.relations.views import Thing, spell
from rq_agent.relations.watchdog import patience
from rq_agent.support.errors import InputError, choose
from rq_benchmark.validation import habits, meaning
from rq_benchmark.validation.checks import Check, form_check, law_checks, relations_in
from rq_benchmark.validation.findings import Finding, InPlay, Report, about, describe
from rq_benchmark.validation.scenes import recording
from rq_benchmark.validation.search import Outcome, Search
from rq_benchmark.validation.shrinking import shrink

_TEST = """\
from rq_agent.relations import {views}
from rq_benchmark.validation import assert_scene


def test_{name}():
    scene = {scene}
    assert_scene({relations}, scene)
"""


def validate(
    relations: RelationSet | str,
    *,
    source: str = "riverraid",
    target: str = "chopper_command",
    out: Path | None = None,
) -> Report:
    """Check a set, or the set of this name. Pictures of failures go in `out`."""
    source, target = game_id(source), game_id(target)
    for game in source, target:
        choose("game", game, recording().scenes)
    return _Validation(relations, out).report(source, target)


def assert_valid(relations: RelationSet | str) -> None:
    """For pytest: fail with every error that `validate` finds."""
    __tracebackhide__ = True
    if errors := [each for each in validate(relations).findings if each.severity == "error"]:
        raise AssertionError("\n\n".join(map(describe, errors)))


def assert_scene(relations: RelationSet | str, scene: World) -> None:
    """For pytest: fail if, in this one scene, a relation is ill formed or a law is broken."""
    __tracebackhide__ = True
    loaded = _load(relations)
    search = Search(loaded)
    with patience():
        for check in (*map(form_check, relations_in(loaded)), *law_checks(loaded)):
            if fault := search.fault(check, scene):
                raise AssertionError(f"[{check.name}] {check.subject}: {fault[1]}")


def _load(relations: RelationSet | str) -> RelationSet:
    return load_relations(relations) if isinstance(relations, str) else relations


class _Validation:
    def __init__(self, relations: RelationSet | str, out: Path | None) -> None:
        self.relations, self.out = _load(relations), out
        self.reference = json.dumps(relations) if isinstance(relations, str) else "RELATIONS"
        self.search = Search(self.relations)
        self.findings: list[Finding] = []
        self.outcomes: list[Outcome] = []
        self.impossible: list[Relation] = []  # true of no view in range

    def report(self, source: str, target: str) -> Report:
        for relation in relations_in(self.relations):
            with patience():
                self.findings += self._form(relation)
        play: list[InPlay] = []
        if not self._failed("form", "state"):
            for check in law_checks(self.relations):
                with patience():
                    self.findings += self._run(check)
            play = self._play(source, target)
        return Report(
            valid=all(finding.severity != "error" for finding in self.findings),
            findings=self.findings,
            checks=len(self.outcomes),
            exhaustive=sum(outcome.exhaustive for outcome in self.outcomes),
            play=play,
        )

    def _failed(self, *checks: str) -> bool:
        return any(f.severity == "error" and f.check in checks for f in self.findings)

    def _form(self, relation: Relation) -> list[Finding]:
        views = self.search.starts(relation.view)
        found: list[Finding] = []
        with suppress(InputError):  # the search will meet it too, and shrink it
            found += habits.state(relation, views)
            if any(finding.severity == "error" for finding in found):
                return found
            found += habits.spelling(relation, views, self.search.ranges[Thing]["kind"])
        found += self._run(form_check(relation))
        outcome = self.outcomes[-1]
        explained = any(finding.severity == "error" for finding in found)
        if outcome.exhaustive and outcome.answers == {NO_ATOM} and not explained:
            self.impossible.append(relation)
        return found

    def _play(self, source: str, target: str) -> list[InPlay]:
        try:
            with patience():
                rows = meaning.measure(self.relations)
        except InputError as error:
            place, _, message = str(error).partition(": ")
            self.findings.append(
                Finding(
                    severity="error", check="form", subject="in play", place=place, message=message
                )
            )
            return []
        for relation, row in zip(self.relations.relations, rows, strict=True):
            if relation in self.impossible and not any(row.true.values()):
                message = "it is true of no view in range. Check its signs and thresholds."
                self.findings.append(about(relation, "error", "never", message))
            else:
                self.findings += meaning.doubts(relation, row, source, target)
        return rows

    def _run(self, check: Check) -> Iterator[Finding]:
        self.outcomes.append(outcome := self.search.run(check))
        if not outcome.failure:
            return
        sketch = shrink(outcome.failure, lambda smaller: self.search.fault(check, smaller))
        view, fault = self.search.fault(check, sketch) or (None, "it fails only at times")
        place, message = check.place, f"{fault.rstrip('.')}. {check.cure}".strip()
        if blamed := re.fullmatch(r"(.+?:\d+): (.*)", message, re.DOTALL):
            place, message = blamed[1], re.sub(r" \(while .*\)| for \w+\(.*\)", "", blamed[2])
        name = "_".join(dict.fromkeys(re.findall(r"\w+", f"{check.name} {check.subject}")))[:80]
        scene = spell(sketch)
        views = ", ".join(sorted(set(re.findall(r"(\w+)\(", scene))))
        picture = None
        if self.out:
            from rq_benchmark.validation.picture import draw  # it imports matplotlib

            caption = f"{check.subject}: {message.removesuffix(check.cure)}"
            picture = draw(self.search.stage, sketch, caption, self.out / f"{name}.png")
        yield Finding(
            severity="error",
            check=check.name,
            subject=check.subject,
            place=place,
            message=message,
            scene=scene,
            view=spell(view),
            picture=str(picture) if picture else None,
            test=_TEST.format(views=views, name=name, scene=scene, relations=self.reference),
        )
