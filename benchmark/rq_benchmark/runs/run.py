"""A run's state, which advances an episode at a time and can be saved after any."""

from pathlib import Path
from random import Random
from typing import Any, cast

import numpy as np
from msgspec.structs import asdict, replace

from rq_agent.actions import ACTIONS
from rq_agent.agent import Agent, Arrays, Observation, Setup, declared
from rq_agent.env.emulator import Emulator
from rq_agent.env.episode import play
from rq_agent.env.spec import Spec
from rq_agent.policy import ACTION_SHARES, Origin, Policy, Vocabulary, copy_into, perceived
from rq_agent.support.errors import InputError
from rq_agent.support.seeds import derive
from rq_agent.support.stored import Stored, read_archive, write_archive
from rq_benchmark.evaluation import Evaluator, Progress
from rq_benchmark.evaluation.agents import agent_class, make_agent
from rq_benchmark.records.folder import Evaluation, Logged, Record, Start
from rq_benchmark.records.settings import Settings

_ACTION_MEMORY = 0.9  # an episode's weight in the action shares, one episode later
_ACTION_NUMBERS = range(len(ACTIONS))


class _Checkpoint(Stored, frozen=True, kw_only=True):
    emulators: list[bytes]
    log: list[Logged]
    evaluations: list[Evaluation]
    test_scores: list[int]  # of an evaluation under way, whose emulator then comes last


class Run:
    """The state of a run whose settings `identify` has filled in."""

    def __init__(
        self, settings: Settings, source: Policy | None = None, spec: type[Spec] = Spec
    ) -> None:
        self.settings = settings
        self.specs = [spec.of(game, settings) for game in settings.games]
        self.environments = [
            each.environment(derive(settings.seed, "training", number))
            for number, each in enumerate(self.specs)
        ]
        decisions = settings.frames and settings.frames // self.specs[0].protocol.frame_skip
        rng, relations = Random(derive(settings.seed, "agent")), self.specs[0].relations
        self.setup = Setup(relations, rng, settings.parameters, decisions, transfer=bool(source))
        self.agent = make_agent(settings.agent, self.setup)
        self.source_frames = source.origin.frames if source else 0
        if source:
            self._inherit(source)
        self.log: list[Logged] = []
        self.evaluations: list[Evaluation] = []
        self._test: Evaluator | None = None  # under way
        self._frames_by_game = np.zeros(len(self.environments), np.int64)
        self._actions = np.zeros(len(ACTIONS))

    def _inherit(self, source: Policy) -> None:
        settings, policy = self.settings, self.agent.policy
        needs = declared(agent_class(settings.agent))
        names = needs.arrays_in(settings.only) if settings.only else policy
        seen = {name: array for name, array in self._perceived().items() if name in source.arrays}
        copy_into({name: policy[name] for name in names} | seen, source.arrays, source.name)
        for name in needs.by_relation * settings.shuffle:  # the same numbers, on wrong relations
            rng = np.random.default_rng(derive(settings.seed, "shuffle"))
            policy[name][...] = policy[name][rng.permutation(len(policy[name]))]

    @property
    def frames(self) -> int:
        """Learned from so far."""
        played = self.log[-1].frames if self.log else 0
        return min(played, self.settings.frames or played)

    def advance(self, progress: Progress) -> bool:
        """Play the next episode, of evaluation or of training. False if there was none left."""
        settings = self.settings
        spent = len(self.log) if settings.frames is None else self.frames
        due = sum(point <= spent for point in settings.evaluate_at)
        testing = len(self.evaluations) < due
        if not testing and spent >= settings.budget:
            return False
        progress(self._share_done(spent))
        if testing:
            self._test_episode()
        else:
            self._training_episode()
        return True

    def _training_episode(self) -> None:
        self.setup.rng.seed(derive(self.settings.seed, "training episode", len(self.log)))
        game = int(self._frames_by_game.argmin())
        played = int(self._frames_by_game.sum())
        chosen = [0] * len(ACTIONS)

        def count(observation: Observation, action: int) -> None:
            if observation.present and action in _ACTION_NUMBERS:  # the emulator refuses others
                chosen[action] += 1

        left = self.settings.frames - played if self.settings.frames else float("inf")
        episode = play(self.environments[game], self.agent, self.agent.learn, left, count)
        self._actions[:] = _ACTION_MEMORY * self._actions + chosen
        self._frames_by_game[game] += episode.frames
        self.log.append(Logged(played + episode.frames, episode.score, game))

    def _test_episode(self) -> None:
        self._test = test = self._test or self.evaluator()
        test.play_next()
        if len(test.scores) == self.settings.evaluation_episodes:
            self.evaluations.append(replace(test.result(len(self.log)), frames=self.frames))
            self._test = None

    def evaluator(self) -> Evaluator:
        """Frozen play of the policy so far, just as from its file."""
        policy, spec = self.policy(), self.specs[0].unpaid()
        evaluator = Evaluator.of(policy, self.settings.agent, spec, self.settings.seed)
        evaluator.start()
        return evaluator

    def _share_done(self, spent: int) -> float:
        s = self.settings
        of_evaluation = len(self._test.scores) / s.evaluation_episodes if self._test else 0
        evaluation = s.evaluation_episodes * (1 if s.frames is None else s.episode_frames)
        done = spent + (len(self.evaluations) + of_evaluation) * evaluation
        return done / (s.budget + len(s.evaluate_at) * evaluation)

    def policy(self) -> Policy:
        s = self.settings
        origin = Origin(
            **s.choices(),
            **{name: getattr(s, name) for name in ("agent", "game", "parameters", "seed")},
            frames=self.source_frames + self.frames,
            vocabulary=Vocabulary.of(self.setup.relations),
        )
        counts = self._actions + 1e-9  # even shares if it never acted
        arrays = {ACTION_SHARES: counts / counts.sum(), **self.agent.policy, **self._perceived()}
        policy = Policy(origin, arrays)
        for name in policy.not_finite():
            raise InputError(f"Learning diverged: {name!r} is not finite. Try a smaller step size.")
        return policy

    def record(self, start: Start) -> Record:
        statistics: dict[str, Any] = getattr(self.agent, "statistics", dict)()
        return Record(
            **asdict(start),
            frames=self.frames,
            source_frames=self.source_frames,
            evaluations=self.evaluations,
            **statistics,
        )

    def save(self, path: Path) -> None:
        header = _Checkpoint(
            emulators=[emulator.save() for emulator in self._emulators()],
            log=self.log,
            evaluations=self.evaluations,
            test_scores=self._test.scores if self._test else [],
        )
        write_archive(path, header, self._arrays(), compress=False)

    def restore(self, path: Path) -> None:
        header, arrays = read_archive(path, _Checkpoint, "checkpoint")
        self.log, self.evaluations = header.log, header.evaluations
        copy_into(self._arrays(), arrays, str(path))
        if header.test_scores:
            self._test = self.evaluator()
            self._test.scores = header.test_scores
            copy_into(self._arrays(), arrays, str(path))
        for emulator, state in zip(self._emulators(), header.emulators, strict=True):
            emulator.restore(state)

    def _emulators(self) -> list[Emulator]:
        testing = [self._test.environment] if self._test else []
        return [environment.emulator for environment in (*self.environments, *testing)]

    def _perceived(self) -> dict[str, Any]:
        parts = map(perceived, self.specs, self.environments, strict=True)
        return {name: array for part in parts for name, array in part.items()}

    def _arrays(self) -> Arrays:
        return {
            **_arrays_of(self.agent),
            **(_arrays_of(cast(Agent, self._test.player), "frozen/") if self._test else {}),
            **self._perceived(),
            "frames_by_game": self._frames_by_game,
            "actions": self._actions,
        }


def _arrays_of(agent: Agent, prefix: str = "") -> Arrays:
    return {
        **{f"{prefix}policy/{name}": array for name, array in agent.policy.items()},
        **{f"{prefix}memory/{name}": array for name, array in agent.memory.items()},
    }
