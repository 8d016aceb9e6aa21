"""Learn the fast detector's colours and sizes from labelled frames."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rq_agent.perception.detectors import check_detector_name
from rq_agent.perception.detectors.fitted import Fitted
from rq_agent.perception.games import Game, load_game
from rq_agent.perception.games.description import MAX_SPRITES, Colours
from rq_agent.perception.scene import HEIGHT, WIDTH
from rq_agent.support.errors import InputError
from rq_agent.support.files import check_new, write
from rq_benchmark.labelling.blobs import Layer
from rq_benchmark.labelling.colours import learn_roles, split_labels
from rq_benchmark.labelling.conventions import Box
from rq_benchmark.labelling.dataset import labelled
from rq_benchmark.labelling.manifest import game_of
from rq_benchmark.labelling.measurements import Accuracy
from rq_benchmark.labelling.scoring import accuracies
from rq_benchmark.labelling.sprites import Rule, learn_sprites
from rq_benchmark.labelling.voc import Frame, count_conventions, count_unlabelled, read_for_learning

# In order of preference. A gap of one holds together sprites of shapes that no frame showed.
_GAPS = list(product((1, 0, 2, 4, 6), (1, 0, 2, 5, 16)))
_BETTER = 1  # in blobs, to prefer a later gap or to give up a colour
_MANY_COLOURS = 4


class Summary(Struct, frozen=True, kw_only=True):
    file: str
    frames: int
    corners: dict[str, int]  # frames, by the convention that they were read by
    difficult: int  # boxes that it learned from, and that the accuracies leave out
    sprites: int
    overall: Accuracy  # on the frames that it learned from
    kinds: dict[str, Accuracy]
    notes: list[str]


def fit_folder(
    folder: Path,
    out: Path,
    *,
    game: str | None = None,
    classes: Iterable[str] = (),
    corners: str | None = None,
) -> Summary:
    check_detector_name(out)
    if not out.is_file():
        check_new(out)
    frames, notes = read_for_learning(folder, classes, corners), []
    if left_out := count_unlabelled(folder):
        notes.append(f"Images left out, since they have no label file: {left_out:,}.")
    if game := game or game_of(folder):
        described = load_game(game)
    else:
        described = Game(1, rom="", title="", playfield=_extent(frames))
        notes.append("It looked only as far as the boxes reach. Give --game for the playfield.")
    fitted = fit(frames, described.playfield, described.rom)
    if described.land and not fitted.land:
        notes.append("It learned no land, so the walls are the playfield's edges. Label the walls.")
    # Another file there may hold the user's edits, and policies may have been trained on it.
    if not (out.exists() and _holds(out, fitted.toml().encode())):
        check_new(out)
        write(out, fitted.toml())
    find = fitted.detector(described)
    overall, kinds = accuracies([(f, labelled(f, find.kinds, find(f.screen))) for f in frames])
    return Summary(
        file=str(out),
        frames=len(frames),
        corners=count_conventions(frames),
        difficult=sum(len(frame.difficult) for frame in frames),
        sprites=len(fitted.sprites),
        overall=overall,
        kinds=kinds,
        notes=notes,
    )


def _holds(file: Path, content: bytes) -> bool:
    return file.stat().st_size == len(content) and file.read_bytes() == content


def fit(frames: Sequence[Frame], playfield: Box, rom: str = "") -> Fitted:
    kinds = sorted({kind for frame in frames for kind in frame.kinds} - {"wall"})
    if "agent" not in kinds:
        raise InputError(
            "No box has the class agent. Label the player's own sprite so, or say which class it "
            "has, as in --classes jet=agent."
        )
    roles = learn_roles(frames, kinds, playfield)
    layers, ignored = [], set(roles.ignored)
    for its_frames, colours in zip(split_labels(frames, roles.layers), roles.layers, strict=True):
        layers.append(_best_rules(its_frames, colours, roles.doubtful, playfield))
        used = (colour for rule in layers[-1] for colour in rule.sprite.colours + rule.sprite.trim)
        ignored |= set(colours).difference(used)
    rules = _with_unseen_colours(layers)
    most_useful = np.argsort([-rule.gain for rule in rules], kind="stable")[:MAX_SPRITES]
    sprites = [rules[number].sprite for number in sorted(most_useful)]
    if not roles.background or all(sprite.kind != "agent" for sprite in sprites):
        raise InputError(
            "Colour and size do not tell the agent from the rest. Check its boxes and the "
            "playfield, label it in every frame, or use `rqbench detector train`."
        )
    return Fitted(
        format=1,
        rom=rom,
        background=roles.background,
        land=roles.land,
        ignored=tuple(sorted(ignored)),
        sprites=tuple(sprites),
    )


def _extent(frames: Sequence[Frame]) -> Box:
    boxes = np.array([box for frame in frames for box in frame.boxes] or [(0, 0, WIDTH, HEIGHT)])
    (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return x0, y0, x1, y1


def _best_rules(
    frames: Sequence[Frame], colours: Colours, doubtful: Colours, playfield: Box
) -> list[Rule]:
    """Choose the gap. Then give up colours that do harm, and doubtful ones that do no good."""
    layer = Layer(frames, colours, playfield)
    best: list[Rule] = []
    for gap in _GAPS:
        rules = learn_sprites(layer.blobs(gap))
        if not best or _gain(rules) > _gain(best) + _BETTER:
            best = rules
    while best and len(colours) > 1:
        trials = []
        for colour in colours:
            fewer = tuple(other for other in colours if other != colour)
            rules = learn_sprites(Layer(frames, fewer, playfield).blobs(best[0].sprite.gap))
            enough = _gain(best) + (-_BETTER / 2 if colour in doubtful else _BETTER)
            trials.append((_gain(rules) - enough, fewer, rules))
        margin, colours, rules = max(trials)
        if margin <= 0:
            break
        best = rules
    return best


def _gain(rules: list[Rule]) -> float:
    return sum(rule.gain for rule in rules)


def _with_unseen_colours(layers: list[list[Rule]]) -> list[Rule]:
    """Later levels bring new colours. They join the layer that has most obstacles."""

    def obstacles(layer: list[Rule]) -> float:
        return _gain([rule for rule in layer if rule.sprite.kind == "obstacle"])

    rules = [rule for layer in layers for rule in layer]
    home = max(layers, key=obstacles, default=[])
    first = next((rule for rule in home if rule.sprite.kind == "obstacle"), None)
    for rule in home:
        sprite = rule.sprite
        if rule is first or (len(sprite.colours) >= _MANY_COLOURS and sprite.kind != "agent"):
            rules.append(rule._replace(sprite=replace(sprite, colours=(), trim=sprite.colours[:1])))
    return rules
