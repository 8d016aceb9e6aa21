"""One run: episodes up to a budget, with evaluations and checkpoints between them."""

import time
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import asdict

from rq_agent.actions import ACTIONS
from rq_agent.agent import Arrays, Observation, Setup
from rq_agent.environment import Environment
from rq_agent.episode import play
from rq_agent.errors import InputError
from rq_agent.files import alone_in
from rq_agent.learners.rq_causal import RQCausal
from rq_agent.policy import ACTION_SHARES, Origin, Policy, Vocabulary, arrays_in, copy_into
from rq_agent.relations import load_relations
from rq_agent.seeds import derive
from rq_agent.stored import Stored, read_archive, write_archive, write_json
from rq_baselines.controls import BestConstant
from rq_benchmark import records
from rq_benchmark.agents import agent_class, blaming, make_agent, shuffle_relations
from rq_benchmark.estimate import episode_frames
from rq_benchmark.evaluation import FrozenPlay, Progress
from rq_benchmark.graph import read_edges
from rq_benchmark.identity import check_folder, identify
from rq_benchmark.records import Evaluation, Logged, Record, Settings, Start

CHECKPOINT_SECONDS = 60.0
_ACTION_MEMORY = 0.9  # an episode's weight in the action shares, one episode later
_ACTION_NUMBERS = range(len(ACTIONS))


def train(settings: Settings, out: str | Path, progress: Progress = float) -> Record:
    """Run to the end, or go on from where the same run stopped, and return its record."""
    folder = Path(out)
    source = Policy.load(settings.init) if settings.init else None
    start = identify(settings, source)
    check_folder(folder, start)
    if not (folder / records.RECORD).exists():
        run = Run(start.settings, source)  # whatever it refuses, it does before any file is made
        with alone_in(folder):
            check_folder(folder, start)
            with blaming(settings.agent, settings.detector):
                _complete(run, start, folder, progress)
    progress(1)
    return records.read_record(folder)


def _complete(run: "Run", start: Start, folder: Path, progress: Progress) -> None:
    write_json(folder / records.STARTED, start)
    checkpoint = folder / records.CHECKPOINT
    if checkpoint.exists():
        run.restore(checkpoint)
    saved = time.monotonic()
    while run.advance(progress):
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            run.save(checkpoint)
            saved = time.monotonic()
    policy = run.policy()
    for name, array in policy.arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"Learning diverged: {name!r} is not finite. Try a smaller step size.")
    policy.save(folder / records.POLICY)
    records.write_episodes(folder, run.log, start.settings.games)
    write_json(folder / records.RECORD, run.record(start))
    for leftover in (checkpoint, folder / records.STARTED, *folder.glob(".*.partial")):
        leftover.unlink(missing_ok=True)


class _Checkpoint(Stored, frozen=True, kw_only=True):
    emulators: list[bytes]
    log: list[Logged]
    evaluations: list[Evaluation]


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
        self._frames_by_game = np.zeros(len(self.environments), np.int64)
        self._actions = np.zeros(len(ACTIONS))

    @property
    def frames(self) -> int:
        """Learned from so far."""
        played = self.log[-1].frames if self.log else 0
        return min(played, self.settings.frames or played)

    def advance(self, progress: Progress) -> bool:
        """Do the next evaluation or episode. False if there was none left."""
        settings = self.settings
        spent = len(self.log) if settings.frames is None else self.frames
        due = sum(point <= spent for point in settings.evaluate_at)
        if len(self.evaluations) < due:
            self._evaluate(lambda share: progress(self._share_done(spent, share)))
        elif spent < settings.budget:
            progress(self._share_done(spent, 0))
            self._play()
        else:
            return False
        return True

    def _play(self) -> None:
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

    def _evaluate(self, progress: Progress) -> None:
        s, setup = self.settings, replace(self.setup, rng=Random(0), frozen=True)
        frozen = make_agent(s.agent, setup)
        copy_into(frozen.policy, self.agent.policy, "The agent")
        where = s.game, s.protocol, s.detector, s.seed
        frozen_play = FrozenPlay(frozen, setup.rng, self.relations, s.agent, *where, self.frames)
        self.evaluations.append(
            frozen_play.evaluate(s.evaluation_episodes, progress, len(self.log))
        )

    def _share_done(self, spent: int, of_evaluation: float) -> float:
        s = self.settings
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
        return Policy(origin, {ACTION_SHARES: counts / counts.sum(), **self.agent.policy})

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
        emulators = [environment.emulator.save() for environment in self.environments]
        header = _Checkpoint(emulators=emulators, log=self.log, evaluations=self.evaluations)
        write_archive(path, header, self._arrays(), compress=False)

    def restore(self, path: Path) -> None:
        header, arrays = read_archive(path, _Checkpoint, "checkpoint")
        copy_into(self._arrays(), arrays, str(path))
        self.log, self.evaluations = header.log, header.evaluations
        for environment, state in zip(self.environments, header.emulators, strict=True):
            environment.emulator.restore(state)

    def _arrays(self) -> Arrays:
        return {
            **{f"policy/{name}": array for name, array in self.agent.policy.items()},
            **{f"memory/{name}": array for name, array in self.agent.memory.items()},
            "frames_by_game": self._frames_by_game,
            "actions": self._actions,
        }
