"""What each part of the joystick does to the atoms and the reward, from randomised trials.

A context is an atom, or just being on screen. An outcome is a context a few decisions later, or
the reward paid meanwhile. An edge says that in a context, a part changes an outcome.
"""

import numpy as np
from numpy.typing import NDArray

from rq_agent.actions import JOYSTICK
from rq_agent.learners.causal_graph import FALSE_EDGE_RATE, PARTS
from rq_agent.relations.relation_set import RelationSet
from rq_agent.support.errors import InputError

type Floats = NDArray[np.float64]

ARRAYS = ("together", "followed", "trials", "lean", "spread")  # all that a model has learned
MAX_ATOMS = 200

# Where each action puts each part, from -1 at its first end to 1 at its second.
POSITIONS = np.array([(dx, dy, 2 * fire - 1) for dx, dy, fire in JOYSTICK], np.float64)
_VARIANCES = POSITIONS.var(axis=0)[:, None]
_IN_A_MIRROR = np.array([-1, 1, 1])[:, None]

# Any scale keeps the test valid. It is quickest near a tenth of the variance that it will meet.
_ATOM_SCALE = 3.0
_REWARD_SCALES = (1e1, 1e3, 1e5)


class CausalModel:
    """Sums over play. If the relations declare a mirror, each moment also counts as its image."""

    def __init__(self, relations: RelationSet) -> None:
        atoms = len(relations.atoms)
        if atoms > MAX_ATOMS:
            raise InputError(
                f"These relations have {atoms:,} atoms, and a causal model holds {MAX_ATOMS}. "
                "Use fewer relations, or the agent rq-net."
            )
        self.on_screen, self.reward = atoms, atoms + 1  # their places, after the atoms
        mirrored = relations.mirrored
        self._images = None if mirrored is None else [*mirrored, self.on_screen, self.reward]
        contexts, outcomes = atoms + 1, atoms + 2
        # Over all decisions, for the forecast.
        self.together = np.zeros((contexts, contexts))
        self.followed = np.zeros((contexts, outcomes))
        # Over trials, for the edges.
        self.trials = np.zeros((contexts, contexts))  # in which both contexts held
        self.lean = np.zeros((contexts, len(PARTS), outcomes))  # position × surprise
        self.spread = np.zeros(self.lean.shape)  # surprise²

    def add(
        self, contexts: Floats, outcomes: Floats, trials: list[int], actions: list[int]
    ) -> None:
        """Learn from a row for each decision. `trials` are the rows whose `actions` were drawn
        uniformly, each after the outcome of the one before."""
        held = contexts[trials]
        surprise = outcomes[trials] - held @ self.forecast()  # so the forecast must be the old one
        lean = np.stack([(held.T * part) @ surprise for part in POSITIONS[actions].T], axis=1)
        spread = (held.T @ surprise**2)[:, None]
        together, followed, tried = contexts.T @ contexts, contexts.T @ outcomes, held.T @ held
        if images := self._images:
            # An edge and its image are one hypothesis, and a trial that bears on both is one bet.
            both = (held * held[:, images[:-1]]).T @ (surprise * surprise[:, images])
            lean = lean + _IN_A_MIRROR * self._image(lean)
            spread = spread + self._image(spread) + 2 * _IN_A_MIRROR * both[:, None]
            together, followed, tried = (a + self._image(a) for a in (together, followed, tried))
        self.together += together
        self.followed += followed
        self.trials += tried
        self.lean += lean
        self.spread += spread

    def _image(self, sums: Floats) -> Floats:
        images = np.array(self._images)
        return sums.take(images[:-1], axis=0).take(images[: sums.shape[-1]], axis=-1)

    def trials_in(self, context: int) -> int:
        """In it or in its image. The sums count a context that is its own image twice."""
        twice = self._images is not None and self._images[context] == context
        return round(float(self.trials[context, context]) / (1 + twice))

    def forecast(self) -> Floats:
        """What each context adds to each outcome, as the agent has played. It is not causal."""
        return _ridge(self.together, self.followed)

    def log_e_values(self) -> Floats:
        """The evidence for each edge, by context, part and outcome.

        Without the edge, the position is independent of the surprise, so that
        exp(λ·lean - λ²·variance/2) is a supermartingale for each λ. So is this mixture of them,
        over normal distributions of λ.
        """
        lean, variance = self.lean, self.spread * _VARIANCES
        logs = _normal_mixture(lean, variance, _ATOM_SCALE)
        paid = [_normal_mixture(lean[..., -1], variance[..., -1], s) for s in _REWARD_SCALES]
        logs[..., -1] = np.logaddexp.reduce(paid) - np.log(len(paid))
        return logs

    def edges(self) -> NDArray[np.bool_]:
        """Weighted e-BH: k edges of n candidates stand if each has an e-value of n / (rate·k)."""
        weights = np.ones(self.reward + 1)
        weights[self.on_screen :] = max(self.on_screen / 2, 1)  # these two get half of the rate
        logs = self.log_e_values() + np.log(weights / weights.mean())
        bars = np.log(logs.size / (FALSE_EDGE_RATE * np.arange(1, logs.size + 1)))
        met = np.sort(logs, axis=None)[::-1] >= bars
        return np.asarray(logs >= bars[met].min(initial=np.inf))

    def effects(self) -> Floats:
        """The mean outcome with a part at its second end, less that at its first."""
        trials = np.maximum(self.trials.diagonal(), 1)[:, None, None]
        return np.asarray(2 * self.lean / (_VARIANCES * trials))

    def worth(self, foresight: float) -> Floats:
        """What each outcome is worth: the reward that the forecast expects from it onward.

        This is the fixed point of value iteration. No context holds once the agent has vanished,
        so that forfeits all that was to come.
        """
        forecast = self.forecast()
        onward = np.eye(len(forecast)) - foresight * forecast[:, : self.reward]
        return np.append(foresight * np.linalg.solve(onward, forecast[:, self.reward]), 1)

    def advantages(self, foresight: float) -> Floats:
        """What each context adds to the worth of each action, for the parts with an edge there.

        All of such a part's effects count. Its edges alone can have the wrong sign: they may show
        an object leave one place before they show it arrive in a better one.
        """
        edges, gains = self.edges(), self.lean @ self.worth(foresight)
        slopes = np.zeros(gains.shape)
        for part, variance in enumerate(_VARIANCES):
            # Contexts that hold together share one effect, which must not count twice.
            found = np.flatnonzero(edges[:, part].any(axis=1))
            overlap = self.trials[found[:, None], found]
            slopes[found, part] = _ridge(overlap, gains[found, part]) / variance
        return slopes @ POSITIONS.T


def _normal_mixture(lean: Floats, variance: Floats, scale: float) -> Floats:
    return lean**2 / (2 * (variance + scale)) - np.log1p(variance / scale) / 2


def _ridge(products: Floats, targets: Floats) -> Floats:
    return np.asarray(np.linalg.solve(products + np.eye(len(products)), targets), np.float64)
