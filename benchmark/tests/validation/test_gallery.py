from pathlib import Path

import pytest

from rq_agent.relations import RELATION_SETS
from rq_agent.support.references import resolve
from rq_benchmark.validation import assert_valid, validate

GALLERY = Path(__file__).with_name("gallery.py")
BROKEN, CORRECT = (resolve("gallery", f"{GALLERY}:{name}", {}) for name in ("BROKEN", "CORRECT"))

SMALLEST = {
    "a distance that forgets y": "World(things=(Thing(dy=30),))",
    "a flipped y axis": "World(things=(Thing(dy=1),))",
    "a hole between lanes": "World(things=(Thing(dx=5),))",
    "walls off by one": "World(walls=Walls(right_24=8))",
    "an endless loop": "World(things=(Thing(dx=1),))",
    "an empty scene": "World()",
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_set_is_caught_by_the_right_check(name):
    check, relations = BROKEN[name]
    report = validate(relations)
    errors = [finding for finding in report.findings if finding.severity == "error"]
    assert not report.valid
    assert {finding.check for finding in errors} == {check}
    assert errors[0].place.startswith(f"{GALLERY}:")
    if name in SMALLEST:
        assert errors[0].scene == SMALLEST[name]
    if check not in ("state", "spelling", "never"):
        pasted = {"RELATIONS": relations}
        exec(errors[0].test, pasted)
        (test,) = (value for key, value in pasted.items() if key.startswith("test_"))
        with pytest.raises(AssertionError, match=check):
            test()


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_set_passes(name):
    assert_valid(CORRECT[name])


@pytest.mark.parametrize("name", RELATION_SETS)
def test_the_built_in_sets_pass(name):
    assert_valid(name)


def test_assert_valid_names_the_fault():
    with pytest.raises(AssertionError, match="Did you mean 'obstacle'"):
        assert_valid(BROKEN["a misspelt kind"][1])
