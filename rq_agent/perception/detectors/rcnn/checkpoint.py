"""A network's file: safetensors with its classes and settings, or stock Detecto's .pth."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from rq_agent.perception.detectors.rcnn import check_classes
from rq_agent.perception.detectors.rcnn.networks import Network, small, stock
from rq_agent.support.errors import InputError
from rq_agent.support.files import write
from rq_agent.support.stored import Stored, decode

_KEY = "rqbench"
_STOCK_THRESHOLD = 0.6  # that of Detecto's own pictures and videos


class Header(Stored, frozen=True, kw_only=True):
    network: Literal["small", "stock"]
    classes: tuple[str, ...]
    threshold: float  # the least confidence that counts as a detection
    training: dict[str, str | int] | None = None


def save(path: Path, network: Network, header: Header) -> None:
    weights = network.get_internal_model().state_dict()
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    write(path, safetensors.torch.save(tensors, {_KEY: msgspec.json.encode(header).decode()}))


def load(path: Path) -> tuple[Network, Header]:
    try:
        with safe_open(path, "pt") as file:
            header = decode(file.metadata()[_KEY].encode(), path, Header, "detector")
        check_classes(header.classes)
        network = (small if header.network == "small" else stock)(header.classes)
        network.get_internal_model().load_state_dict(safetensors.torch.load_file(path))
    except (KeyError, RuntimeError, SafetensorError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or is no rqbench detector. Make one with `rqbench detector train`."
        ) from error
    return network, header


def load_stock(path: Path, classes: Sequence[str]) -> tuple[Network, Header]:
    """What Detecto's `Model.save` wrote. Unlike `Model.load`, this runs no code from the file."""
    try:
        weights = torch.load(path, map_location="cpu", weights_only=True)
        count = len(weights["roi_heads.box_predictor.cls_score.bias"]) - 1  # less the background
        if count != len(classes):
            raise InputError(
                f"{path} has {count} classes, and --classes names {len(classes)}. "
                "Name them all, in the order that Detecto's Model was given."
            )
        network = stock(classes)
        network.get_internal_model().load_state_dict(weights)
    except InputError:
        raise
    except Exception as error:  # on damaged bytes, torch raises a dozen kinds
        raise InputError(
            f"{path} does not hold just the weights of Detecto's default ResNet-50 model. "
            "Save it with Model.save."
        ) from error
    return network, Header(network="stock", classes=tuple(classes), threshold=_STOCK_THRESHOLD)
