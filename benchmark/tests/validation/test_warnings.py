import pytest

from rq_agent.relations import PAPER, RelationSet, Status, Thing, exclusive, implies
from rq_agent.support.errors import InputError
from rq_benchmark.validation import validate

CALLS = []


def close(thing: Thing):
    return abs(thing.dx) < 30


def also_close(thing: Thing):
    return -30 < thing.dx < 30


def on_radar(thing: Thing):
    return thing.kind == "blip"


def even_column(status: Status):
    return status.x % 2 == 0


def has_a_size(status: Status):
    return status.width > 1


def giant(status: Status):
    return status.height == 40


def counted(status: Status):
    CALLS[:] = [len(CALLS)]
    return status.last_fire == 1


def no_wall(thing: Thing):
    return thing.kind != "wall" and thing.dy < -20


def test_doubtful_relations_get_warnings_and_stay_valid():
    definitions = close, also_close, on_radar, even_column, has_a_size, giant, counted, no_wall
    report = validate(RelationSet(*definitions))
    assert report.valid
    assert {(finding.subject, finding.check) for finding in report.findings} == {
        ("also_close", "duplicate"),
        ("on_radar", "transfer"),
        ("even_column", "flicker"),
        ("has_a_size", "always"),
        ("giant", "never"),
        ("counted", "state"),
        ("no_wall", "spelling"),
    }
    radar = next(row for row in report.play if row.relation == "on_radar")
    assert radar.true["riverraid"] == radar.flicker == 0 < radar.true["chopper_command"]


def test_laws_survive_extend():
    laws = [str(bound.law) for bound in PAPER.extend(close, laws=[implies(close, close)]).laws]
    assert laws[0] == "exclusive(close_to_object, far_from_object)"
    assert laws[-1] == "implies(close, close)"


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (exclusive(close), "says nothing"),
        (implies(close, "close_to_wall(l)"), r"Did you mean 'close_to_wall\(L\)'"),
        (implies(close, lambda thing: True), "lambda"),
        (close, "list of laws"),
    ],
)
def test_a_mistaken_law_is_refused(law, message):
    with pytest.raises(InputError, match=message):
        PAPER.extend(close, laws=[law])
