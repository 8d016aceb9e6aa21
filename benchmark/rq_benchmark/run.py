"""A run's state, which advances an episode at a time and can be saved after any."""

from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from rq_agent.actions import ACTIONS
from rq_agent.agent import Agent, Arrays, Observation, Setup
from rq_agent.emulator import Emulator
from rq_agent.environment import Environment
from rq_agent.episode import play
from rq_agent.errors import InputError
from rq_agent.learners.rq_causal import RQCausal
from rq_agent.policy import (
    ACTION_SHARES,
    Origin,
    Policy,
    Vocabulary,
    arrays_in,
    copy_into,
    not_finite,
)
from rq_agent.relations import load_relations
from rq_agent.seeds import derive
from rq_agent.stored import Stored, read_archive, write_archive
from rq_baselines.controls import BestConstant
from rq_benchmark.agents import agent_class, frozen_agent, make_agent, shuffle_relations
from rq_benchmark.estimate import episode_frames
from rq_benchmark.evaluation import FrozenPlay, Progress
from rq_benchmark.graph import read_edges
from rq_benchmark.records import Evaluation, Logged, Record, Settings, Start

_ACTION_MEMORY = 0.9  # an episode's weight in the action shares, one episode later
_ACTION_NUMBERS = range(len(ACTIONS))


class _Checkpoint(Stored, frozen=True, kw_only=True):
    emulators: list[bytes]
    log: list[Logged]
    evaluations: list[Evaluation]
    test_scores: list[int]  # of an evaluation under way, whose emulator then comes last


class _Test(NamedTuple):
    """An evaluation under way."""

    agent: Agent
    frozen: FrozenPlay
    environment: Environment
    scores: list[int]


class Run:
    """The state of a run whose settings `identify` has filled in."""

    def __init__(self, settings: Settings, source: Policy | None = None) -> None:
        self.settings = settings
        self.relations = load_relations(str(settings.relations))
        self.environments = [
            Environment(
                game,
                self.relations,
                seed=derive(settings.seed, "training", number),
                protocol=settings.protocol,
                reward=str(settings.reward),
                detector=settings.detector,
            )
            for number, game in enumerate(settings.games)
        ]
        decisions = settings.frames and settings.frames // self.environments[0].protocol.frame_skip
        rng = Random(derive(settings.seed, "agent"))
        self.setup = Setup(self.relations, rng, settings.parameters, decisions)
        self.agent = make_agent(settings.agent, self.setup)
        self.source_frames = source.origin.frames if source else 0
        taken = self.agent.policy
        if settings.only is not None:
            taken = {
                name: taken[name] for name in arrays_in(settings.only, agent_class(settings.agent))
            }
            if not source:
                raise InputError(f"There is no policy to take a {settings.only} from. Give --init.")
        if source:
            copy_into(taken, source.arrays, source.name)
        if settings.shuffle:
            shuffle_relations(self.agent, derive(settings.seed, "shuffle"))
        self.log: list[Logged] = []
        self.evaluations: list[Evaluation] = []
        self._test: _Test | None = None
        self._frames_by_game = np.zeros(len(self.environments), np.int64)
        self._actions = np.zeros(len(ACTIONS))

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
        self._test = test = self._test or self._new_test([])
        test.scores.append(test.frozen.episode(test.environment, len(test.scores)).score)
        if len(test.scores) == self.settings.evaluation_episodes:
            self.evaluations.append(test.frozen.result(test.scores, len(self.log)))
            self._test = None

    def _new_test(self, scores: list[int]) -> _Test:
        s, rng = self.settings, Random(0)
        agent = frozen_agent(s.agent, replace(self.setup, rng=rng), self._learned())
        where = s.game, s.protocol, s.detector, s.seed
        frozen = FrozenPlay(agent, rng, self.relations, s.agent, *where, self.frames)
        return _Test(agent, frozen, frozen.environment(), scores)

    def _learned(self) -> Arrays:
        for name in not_finite(self.agent.policy):
            raise InputError(f"Learning diverged: {name!r} is not finite. Try a smaller step size.")
        return self.agent.policy

    def _share_done(self, spent: int) -> float:
        s = self.settings
        of_evaluation = len(self._test.scores) / s.evaluation_episodes if self._test else 0
        evaluation = s.evaluation_episodes * (1 if s.frames is None else episode_frames(s))
        done = spent + (len(self.evaluations) + of_evaluation) * evaluation
        return done / (s.budget + len(s.evaluate_at) * evaluation)

    def policy(self) -> Policy:
        shared = (
            "agent",
            "relations",
            "game",
            "protocol",
            "reward",
            "detector",
            "parameters",
            "seed",
        )
        origin = Origin(
            **{name: getattr(self.settings, name) for name in shared},
            frames=self.source_frames + self.frames,
            vocabulary=Vocabulary.of(self.relations),
        )
        counts = self._actions + 1e-9  # even shares if it never acted
        return Policy(origin, {ACTION_SHARES: counts / counts.sum(), **self._learned()})

    def record(self, start: Start) -> Record:
        is_constant = isinstance(self.agent, BestConstant)
        model = self.agent.model if isinstance(self.agent, RQCausal) else None
        return Record(
            **asdict(start),
            frames=self.frames,
            source_frames=self.source_frames,
            evaluations=self.evaluations,
            note=ACTIONS[self.agent.policy["scores"].argmax()] if is_constant else "",
            edges=read_edges(model, self.relations) if model else None,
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
            self._test = self._new_test(header.test_scores)
            copy_into(_arrays_of(self._test.agent, "frozen/"), arrays, str(path))
        for emulator, state in zip(self._emulators(), header.emulators, strict=True):
            emulator.restore(state)

    def _emulators(self) -> list[Emulator]:
        testing = [self._test.environment] if self._test else []
        return [environment.emulator for environment in (*self.environments, *testing)]

    def _arrays(self) -> Arrays:
        return {
            **_arrays_of(self.agent),
            **(_arrays_of(self._test.agent, "frozen/") if self._test else {}),
            "frames_by_game": self._frames_by_game,
            "actions": self._actions,
        }


def _arrays_of(agent: Agent, prefix: str = "") -> Arrays:
    return {
        **{f"{prefix}policy/{name}": array for name, array in agent.policy.items()},
        **{f"{prefix}memory/{name}": array for name, array in agent.memory.items()},
    }
