"""Two Faster R-CNNs behind Detecto's interface: its own default, and one sized for sprites."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from detecto.config import config
from detecto.core import Model
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torchvision.models import resnet18
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN, resnet_fpn_backbone
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.ops import FrozenBatchNorm2d, MultiScaleRoIAlign

from rq_agent.perception.detectors.rcnn.canvas import CANVAS_HEIGHT, CANVAS_WIDTH, STRIP

_CHANNELS, _POOLED, _HIDDEN = 48, (5, 9), 256
# Widths and heights: grown sprites at stride 4; strips of land and large objects at stride 8.
_ANCHORS = (
    ((7, 14), (13, 12), (13, 18), (22, 13), (13, 30), (8, STRIP)),
    ((18, STRIP), (36, STRIP), (64, STRIP), (128, STRIP), (36, 14), (38, 28)),
)


class Network(Model):  # type: ignore[misc]
    """Detecto's `fit` and `predict`, without its constructor, which always downloads weights."""

    def __init__(self, classes: Sequence[str], model: nn.Module) -> None:
        self._device = config["default_device"]  # a GPU where there is one
        self.device: str = self._device.type
        self._model = model.to(self._device)
        self._disable_normalize = False
        self._classes = ["__background__", *classes]
        self._int_mapping = {label: index for index, label in enumerate(self._classes)}

    def _convert_to_int_labels(self, targets: list[dict[str, Tensor]]) -> None:
        super()._convert_to_int_labels(targets)
        for target in targets:  # those of a frame without objects come out as floats
            target["labels"] = target["labels"].long()


def stock(classes: Sequence[str]) -> Network:
    """What `detecto.core.Model(classes)` builds, untrained."""
    model = FasterRCNN(
        resnet_fpn_backbone(backbone_name="resnet50", weights=None), len(classes) + 1
    )
    for module in model.modules():
        if isinstance(module, FrozenBatchNorm2d):
            module.eps = 0.0  # as torchvision sets it for the COCO weights
    return Network(classes, model)


def small(classes: Sequence[str], pretrained: Mapping[str, Tensor] | None = None) -> Network:
    """ResNet-18's first two stages, on a frame at its own size. It takes tensors from `paint`."""
    resnet = resnet18().eval()
    if pretrained:
        resnet.load_state_dict(pretrained)
    _fold_batch_norms(resnet)
    for early in (resnet.conv1, resnet.layer1):
        early.requires_grad_(False)
    backbone = BackboneWithFPN(resnet, {"layer1": "0", "layer2": "1"}, [64, 128], _CHANNELS)
    backbone.fpn.extra_blocks = None  # no third, coarser level
    model = FasterRCNN(
        backbone,
        min_size=CANVAS_WIDTH,
        max_size=CANVAS_HEIGHT,
        size_divisible=8,
        rpn_anchor_generator=_Anchors(),
        rpn_pre_nms_top_n_train=300,
        rpn_post_nms_top_n_train=128,
        rpn_pre_nms_top_n_test=300,
        rpn_post_nms_top_n_test=128,
        rpn_fg_iou_thresh=0.6,
        rpn_nms_thresh=0.6,
        rpn_batch_size_per_image=768,
        box_roi_pool=MultiScaleRoIAlign(["0"], _POOLED, sampling_ratio=1),
        box_head=TwoMLPHead(_CHANNELS * _POOLED[0] * _POOLED[1], _HIDDEN),
        box_predictor=FastRCNNPredictor(_HIDDEN, len(classes) + 1),
        box_batch_size_per_image=160,
        box_positive_fraction=0.7,
        box_nms_thresh=0.3,
        box_detections_per_img=128,
    )
    return Network(classes, model.to(memory_format=torch.channels_last))


class _Anchors(AnchorGenerator):  # type: ignore[misc]
    """Listed one by one, where torchvision crosses sizes with aspect ratios."""

    def __init__(self) -> None:
        super().__init__(_ANCHORS, [(1.0,)] * len(_ANCHORS))

    def generate_anchors(self, shapes: Sequence[tuple[int, int]], *_: object) -> Tensor:
        halves = torch.tensor(shapes) / 2
        return torch.cat([-halves, halves], dim=1)


def _fold_batch_norms(network: nn.Module) -> None:
    """Into the convolutions before them. Batches of one frame could not train them."""
    for parent in list(network.modules()):
        for (name, convolution), (norm_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(norm, nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(convolution, norm))
                setattr(parent, norm_name, nn.Identity())
