"""--classes and --corners of a folder's labels, and --classes of a model from stock Detecto."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rq_agent.support.errors import InputError

Classes = Annotated[
    str,
    Parameter(
        help="Your own classes in the labels, with commas between. jet=agent reads jet as agent."
    ),
]
Corners = Annotated[
    str | None,
    Parameter(
        help="How the labels number their corners: voc, labelimg, cvat, label-studio or roboflow. "
        "By default, as the tool that wrote each file does."
    ),
]
StockClasses = Annotated[
    str, Parameter(help="For a .pth from stock Detecto: its classes in order, with commas between.")
]


def with_classes(name: str, classes: str) -> str:
    """The detector's name, or for a .pth with its classes the name of its import, beside it."""
    if not classes:
        return name
    if not name.lower().endswith((".pt", ".pth")):
        raise InputError("--classes goes only with --detector FILE.pth. Leave it out.")
    from rq_benchmark.labelling import rcnn_jobs

    imported = rcnn_jobs.import_beside(Path(name), split_classes(classes))
    print(f"Using {imported}, which holds {name} and its classes.", file=sys.stderr)
    return str(imported)


def split_classes(classes: str) -> list[str]:
    return [name.strip() for name in classes.split(",") if name.strip()]
