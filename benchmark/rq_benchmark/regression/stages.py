"""Each stage replayed alone: none is fed what another stage makes today."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from rq_agent.actions import ACTIONS
from rq_agent.env.choices import Choices
from rq_agent.env.emulator import Emulator
from rq_agent.env.protocols import PROTOCOLS, Protocol
from rq_agent.env.rewards import REWARDS
from rq_agent.learners import LEARNERS
from rq_agent.perception.detectors import load_detector
from rq_agent.perception.games import load_game
from rq_agent.perception.tracker import Tracker
from rq_agent.relations import RELATION_SETS, load_relations
from rq_agent.relations.fingerprint import fingerprints
from rq_agent.support.seeds import draws
from rq_baselines.controls import CONTROLS
from rq_benchmark.records.folder import EPISODES
from rq_benchmark.records.settings import Settings
from rq_benchmark.records.versions import VERSIONS
from rq_benchmark.regression.lesson import firing, teach
from rq_benchmark.regression.pins import Pins, digest, sketch
from rq_benchmark.regression.recordings import CLIP, Recording
from rq_benchmark.regression.tape import Tape, taped
from rq_benchmark.runs.training import train

type Recordings = Mapping[str, Recording]  # by game

_SHORT_EPISODE = 800  # frames


def emulator(recordings: Recordings) -> Pins:
    """Each game up to a low frame cap, and River Raid to game over."""
    capped = replace(PROTOCOLS["paper"], frame_cap=_SHORT_EPISODE)
    pins: Pins = {game: _episode(game, capped) for game in recordings}
    pins["riverraid, to game over"] = _episode("riverraid", PROTOCOLS["machado"])
    for name, protocol in PROTOCOLS.items():
        rules = {k: v for k, v in vars(protocol).items() if v != getattr(Protocol, k, None)}
        pins[f"protocol {name}"] = digest(rules)  # without defaults, so that a new rule moves none
    return pins


def _episode(rom: str, protocol: Protocol) -> str:
    ale = Emulator(rom, protocol, seed=0)
    ale.reset()
    screens, steps = sha256(), []
    for action in draws(rom, protocol.frame_cap, len(ACTIONS)).tolist():
        steps.append((ale.step(action), ale.frames(), ale.game_over()))
        screens.update(ale.screen.tobytes() + ale.earlier_screen.tobytes())
        if ale.ended():
            break
    return digest([screens.digest(), steps])


def detector(recordings: Recordings) -> Pins:
    """Recorded screens in; the fast detector's boxes and the tracker's scenes out."""
    pins: Pins = {}
    for name, recording in recordings.items():
        game = load_game(name)
        detect = load_detector("fast", game)
        tracker, scenes = Tracker(game, detect), []
        for number, (screen, earlier) in enumerate(recording.screens):
            if number % CLIP == 0:
                tracker.reset()
            scenes.append(tracker.see(screen, earlier, recording.scenes[number].last_action))
        pins[f"{name} boxes"] = digest([detect.kinds, *map(detect, recording.screens[:, 0])])
        pins[f"{name} scenes"] = digest([tracker.kinds, scenes])
    return pins


def relations(recordings: Recordings) -> Pins:
    """Recorded scenes in; observations, rewards and the joystick that an action means out."""
    pins: Pins = {}
    for name in RELATION_SETS:
        each = load_relations(name)
        pins[f"{name} definitions"] = digest([each.atoms, each.mirrored, fingerprints(each)])
        for game, recording in recordings.items():
            pins[f"{name} on {game}"] = digest(_observe(game, recording, name, "score")[0])
    for reward in REWARDS:
        outcomes = [_observe(*each, "paper", reward) for each in recordings.items()]
        pins[f"observations under {reward}"] = digest([seen for seen, _ in outcomes])
        pins[f"reward {reward}"] = sketch([each for _, paid in outcomes for each in paid])
    return pins


def _observe(
    game: str, recording: Recording, relation_set: str, reward: str
) -> tuple[object, list[float]]:
    tape, choices = Tape(), Choices(relations=relation_set, reward=reward)
    environment = taped(recording, tape).of(game, choices).environment(seed=0)
    observations, rewards = [environment.reset()], []
    for action in draws(game, len(recording.scenes), len(ACTIONS)).tolist():
        observation, paid = environment.step(action)
        observations += [observation, environment.reset()] if observation.last else [observation]
        rewards.append(paid)
    return (observations, tape.joystick), rewards


def learner(_: Recordings) -> Pins:
    lessons = {name: teach(name) for name in LEARNERS}
    lessons["rq-causal paid to fire,"] = teach("rq-causal", firing)
    return {f"{name} {part}": pin for name, pins in lessons.items() for part, pin in pins.items()}


def records(recordings: Recordings) -> Pins:
    """A run under each reward, on a tape whose points are known; its files out."""
    pins: Pins = {}
    for reward in REWARDS:
        settings = Settings(
            game="riverraid",
            agent="random",
            reward=reward,
            frames=1000,
            evaluate_at=(0, 500, 1000),
            evaluation_episodes=2,
        )
        with TemporaryDirectory() as folder:
            record = train(settings, folder, spec=taped(recordings["riverraid"], Tape()))
            pins[f"{EPISODES} under {reward}"] = digest(Path(folder, EPISODES).read_bytes())
        summary = [(e.frames, e.episodes, e.scores) for e in record.evaluations]
        pins[f"evaluations under {reward}"] = digest([record.frames, summary])
    for control in CONTROLS:
        tape, settings = Tape(), Settings(game="riverraid", agent=control, episodes=20)
        with TemporaryDirectory() as folder:
            train(settings, folder, spec=taped(recordings["riverraid"], tape))
        pins[f"{control} actions"] = digest(tape.joystick)
    return pins


STAGES: dict[str, Callable[[Recordings], Pins]] = {
    stage.__name__: stage for stage in (emulator, detector, relations, learner, records)
}
# The kinds of part that a stage's pins are named for, and the part that any of them may rest on.
_KINDS = {
    "emulator": ("protocol", "loop"),
    "detector": ("game", "perception"),
    "relations": ("relations", "reward", "loop"),
    "learner": ("agent",),
    "records": ("agent", "loop"),
}


def part_name(kind: str, name: str) -> str:
    return name if name == kind else f"{kind} {name}"


def parts_behind(stage: str, pin: str) -> list[str]:
    """If the pin moves, one of them needs a new version."""
    words = pin.split()
    if "defaults" in words:  # records hold the values that they were run with
        return []
    parts = ((kind, name) for kind in _KINDS[stage] for name in VERSIONS[kind])
    return [part_name(kind, name) for kind, name in parts if name in (kind, *words)]
