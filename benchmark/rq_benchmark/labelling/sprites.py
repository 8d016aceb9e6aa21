"""The last step of fitting: a list of sprites that gives a layer's blobs their labels' kinds."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from rq_agent.perception.games.description import Sprite
from rq_agent.perception.scene import HEIGHT, WIDTH
from rq_benchmark.labelling.blobs import Blobs, Flags, Integers

type Gains = NDArray[np.float64]  # what taking each blob earns
type Range = tuple[int, int]

_UNLABELLED = -0.5  # less than a wrong kind costs, since labels miss things
_PRICE = 1.4  # of one more sprite or limit, in blobs: one odd example is not worth it
_USUAL = 0.7  # the share of a kind's examples that makes their rows or size its own
_ANY_ROW = (0, HEIGHT)
_ROUNDS = 3


class Rule(NamedTuple):
    sprite: Sprite
    takes: Flags
    gain: float


def learn_sprites(blobs: Blobs) -> list[Rule]:
    """Greedily: the sprite that gains most, then the best for the blobs that are left."""
    rules: list[Rule] = []
    left = np.ones(len(blobs.kinds), bool)
    while kinds := sorted(set(blobs.kinds[left].tolist()) - {""}):
        best = max((_best_rule(blobs, kind, left) for kind in kinds), key=lambda rule: rule.gain)
        if best.gain <= 0:
            break
        rules.append(best)
        left &= ~best.takes
    return rules


def _best_rule(blobs: Blobs, kind: str, left: Flags) -> Rule:
    own = blobs.kinds == kind
    # A blob that holds more than its object is still worth reporting. The agent's is trimmed.
    worth = np.where(blobs.centred | (kind == "agent"), 1.0, 0.1)
    gains: Gains = np.where(own, worth, np.where(blobs.kinds == "", _UNLABELLED, -1.0)) * left
    boxes = blobs.boxes[own & left]
    if kind == "agent" and (rows := _usual(boxes[:, [1, 3]] - (0, 1))):
        rule = _rule(blobs, kind, gains, rows)
    else:
        rule = _rule(blobs, kind, gains, _ANY_ROW)
        for rows in _row_limits(boxes, blobs.boxes[rule.takes & (gains < 0)]):
            other = _rule(blobs, kind, gains, rows)
            rule = other if other.gain > rule.gain + _PRICE else rule
    if kind == "agent" and rule.sprite.rows == _ANY_ROW:
        width, height = np.quantile(boxes[:, 2:] - boxes[:, :2], _USUAL, axis=0, method="higher")
        rule = rule._replace(sprite=replace(rule.sprite, size=(int(width), int(height))))
    is_first = left[own].all() and gains[rule.takes].sum() * 2 > own.sum()
    return rule._replace(gain=rule.gain - (_PRICE / 2 if is_first else _PRICE))


def _row_limits(right: Integers, wrong: Integers) -> list[Range]:
    """Rows that might keep out the wrong boxes, such as a shot that waits in its gun."""
    if len(wrong) < 3:
        return []
    first, last = int(right[:, 1].min()), int(right[:, 3].max()) - 1
    above, below = int(np.median(wrong[:, 1])) - 1, int(np.median(wrong[:, 3]))
    return [(0, last), (first, HEIGHT), (0, above), (below, HEIGHT), (first, last)]


def _usual(pairs: Integers) -> Range | None:
    values, counts = np.unique(pairs, axis=0, return_counts=True)
    low, high = values[counts.argmax()].tolist()
    return (low, high) if counts.max() >= max(_USUAL * len(pairs), 5) else None


def _rule(blobs: Blobs, kind: str, gains: Gains, rows: Range) -> Rule:
    """Improve one limit at a time, then loosen each as far as the examples allow."""
    x0, y0, x1, y1 = blobs.boxes.T
    heights = np.minimum(y1, rows[1] + 1) - np.maximum(y0, rows[0])
    gains = gains * (heights > 0)
    if not (wanted := gains > 0).any():
        return Rule(Sprite(kind), wanted, 0)
    measures = np.array([x1 - x0, heights.clip(0), blobs.solid])
    limits = np.array([(each[wanted].min(), each[wanted].max()) for each in measures])
    limits[2, 1] = WIDTH  # a sprite has a least `solid`, and no greatest
    evidence = blobs.shows[wanted].any(axis=0)

    def fitting(but: int | None = None) -> Flags:
        within = (limits[:, :1] <= measures) & (measures <= limits[:, 1:])
        tests = [*within, blobs.shows[:, evidence].any(axis=1)]
        kept = [test for number, test in enumerate(tests) if number != but]
        return np.asarray(np.all(kept, axis=0))

    for loosen in [False] * (_ROUNDS - 1) + [True]:
        by_colour = (gains * fitting(but=3)) @ blobs.shows
        evidence = by_colour >= min(by_colour.max(), 0.01)
        for number, most in enumerate((WIDTH, HEIGHT, WIDTH)):
            sums = np.bincount(measures[number], gains * fitting(but=number), most + 1)
            by_value = np.asarray(sums, np.float64)
            low, high = _best_range(by_value, open_ended=number == 2)
            limits[number] = _loosened(by_value, low, high) if loosen else (low, high)
    takes = fitting()
    if kind == "agent":  # a colour that only ever touches it must not make a second agent
        main = by_colour.argmax()
        evidence &= blobs.shows[takes & wanted & ~blobs.shows[:, main]].any(axis=0)
        evidence[main] = True
    width, height, (solid, _) = map(tuple, limits.tolist())
    colours = np.array(blobs.colours)
    sprite = Sprite(
        kind,
        colours=tuple(colours[evidence].tolist()),
        trim=tuple(colours[~evidence].tolist()),
        width=width,
        height=height,
        rows=rows,
        gap=blobs.gap,
        solid=solid,
    )
    return Rule(sprite, takes, float(gains[takes].sum()))


def _best_range(gains: Gains, open_ended: bool) -> Range:
    """The narrowest run of values with the greatest sum."""
    sums = gains.cumsum().round(6)
    rises = sums - np.minimum.accumulate(sums)
    high = len(gains) - 1 if open_ended else int(rises[1:].argmax()) + 1
    return high - int(sums[:high][::-1].argmin()), high


def _loosened(gains: Gains, low: int, high: int) -> Range:
    """Halfway to the nearest counterexample, and at most to half and to twice the size."""
    against = np.flatnonzero(gains < _UNLABELLED).tolist()  # one missing label is none
    below = max((value for value in against if value < low), default=0)
    above = min((value for value in against if value > high), default=3 * high + 1)
    return (below + low) // 2 + 1, min((high + above - 1) // 2, 2 * high, len(gains) - 1)
