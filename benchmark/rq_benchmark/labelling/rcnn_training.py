"""Trains the small Faster R-CNN with Detecto's `fit`. Importing this needs the `detecto` extra."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from huggingface_hub import errors as hub_errors
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.utils import clip_grad_norm_
from torch.optim.optimizer import register_optimizer_step_pre_hook

from rq_agent.perception.detectors.rcnn import canvas
from rq_agent.perception.detectors.rcnn.networks import Network, small
from rq_agent.perception.scene import HEIGHT, WIDTH, X0, X1, Y0, Y1
from rq_agent.support.errors import InputError
from rq_agent.support.seeds import derive
from rq_benchmark.labelling.voc import Frame

LEARNING_RATE = 0.01
MAX_GRADIENT = 4.0  # its norm; without a limit, some seeds diverge

_WEIGHTS = "model.safetensors"
_SHIFT = 12  # pixels each way
_LOSSES = {
    "loss_objectness": "proposals: object or not",
    "loss_rpn_box_reg": "proposals: box",
    "loss_classifier": "detections: kind",
    "loss_box_reg": "detections: box",
}


class Shifted:
    """A dataset for Detecto, in which each frame comes shifted and perhaps mirrored."""

    def __init__(self, frames: Sequence[Frame], rng: Random) -> None:
        self._frames, self._rng = frames, rng
        self._kinds = list(dict.fromkeys(["wall", *(k for frame in frames for k in frame.kinds)]))

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: int) -> tuple[Tensor, dict[str, Any]]:
        dx = self._rng.randrange(-_SHIFT, _SHIFT + 1, canvas.SCENERY)
        dy = self._rng.randint(-_SHIFT, _SHIFT)
        return self.sample(index, dx, dy, mirror=self._rng.random() < 0.5)

    def sample(
        self, index: int, dx: int = 0, dy: int = 0, mirror: bool = False
    ) -> tuple[Tensor, dict[str, Any]]:
        frame = self._frames[index]
        rows = [(self._kinds.index(k), *b) for k, b in zip(frame.kinds, frame.boxes, strict=True)]
        boxes = np.array(rows, np.int32).reshape(-1, 5)
        screen = np.pad(frame.screen, _SHIFT)[_SHIFT - dy :, _SHIFT - dx :][:HEIGHT, :WIDTH]
        boxes[:, X0:] = np.clip(boxes[:, X0:] + [dx, dy] * 2, 0, [WIDTH, HEIGHT] * 2)
        boxes = boxes[(boxes[:, X0] < boxes[:, X1]) & (boxes[:, Y0] < boxes[:, Y1])]
        if mirror:
            screen, boxes[:, [X0, X1]] = screen[:, ::-1], WIDTH - boxes[:, [X1, X0]]
        placed = canvas.onto_canvas(boxes, wall=0)
        labels = [self._kinds[number] for number in placed[:, 0]]
        target = {"boxes": torch.from_numpy(placed[:, X0:]).float(), "labels": labels}
        return torch.from_numpy(canvas.paint(screen)), target

    def classes(self) -> tuple[str, ...]:
        """Without walls, if they are only the playfield's edges."""
        return tuple(sorted({k for i in range(len(self)) for k in self.sample(i)[1]["labels"]}))


def pretrained(classes: Sequence[str], backbone: str, seed: int) -> Network:
    """`backbone` is a folder, or the name of a model on Hugging Face."""
    torch.manual_seed(derive(seed, "network"))
    try:
        is_local = Path(backbone).is_dir()
        file = Path(backbone, _WEIGHTS) if is_local else hf_hub_download(backbone, _WEIGHTS)
        return small(classes, load_file(file))
    except (OSError, hub_errors.HFValidationError) as error:
        raise InputError(
            f"The backbone {backbone} could not be fetched from Hugging Face or read from disk. "
            f"Check the name and the network, or give --backbone a folder with a {_WEIGHTS}."
        ) from error
    except (RuntimeError, SafetensorError) as error:
        raise InputError(
            f"The backbone {backbone} is no ResNet-18 in timm's or torchvision's form. "
            "Leave out --backbone, or choose one that is."
        ) from error


def fit(
    network: Network, dataset: Shifted, epochs: int, progress: Callable[[float], object]
) -> dict[str, list[float]]:
    """Each part of the loss, as its mean in each epoch."""
    model = network.get_internal_model()
    steps: list[list[float]] = []

    def note(_model: object, _inputs: object, losses: dict[str, Tensor]) -> None:
        steps.append([losses[name].item() for name in _LOSSES])
        if not math.isfinite(sum(steps[-1])):
            raise InputError("Training diverged: its loss is not finite. Try another --seed.")
        progress(len(steps) / (epochs * len(dataset)))

    def clip(*_: object) -> None:
        clip_grad_norm_(model.parameters(), MAX_GRADIENT)

    # `fit` keeps its losses and its optimiser to itself, so hooks reach them.
    with model.register_forward_hook(note), register_optimizer_step_pre_hook(clip):
        for epoch in range(epochs):  # `fit` has no warm-up, and lowers the rate only in jumps
            rate = min((epoch + 1) / 3, (1 + math.cos(math.pi * epoch / epochs)) / 2)
            network.fit(
                dataset,
                epochs=1,
                learning_rate=rate * LEARNING_RATE,
                weight_decay=1e-4,
                verbose=False,
            )
    means = np.reshape(steps, (epochs, len(dataset), -1)).mean(axis=1).round(5)
    return dict(zip(_LOSSES.values(), means.T.tolist(), strict=True))
