"""The option --corners, of the commands that read labels."""

from typing import Annotated

from cyclopts import Parameter

Corners = Annotated[
    str | None,
    Parameter(
        help="How the labels number their corners: voc, labelimg, cvat, label-studio or roboflow. "
        "By default, as the tool that wrote each file does."
    ),
]
