"""A failing scene as a picture."""

from io import BytesIO
from pathlib import Path
from textwrap import wrap

import numpy as np
from PIL import ImageDraw

from rq_agent.perception.scene import HEIGHT, WALL, WIDTH, X0, X1, Y0, Y1
from rq_agent.relations import World
from rq_agent.relations.views import spell
from rq_agent.support.files import write
from rq_benchmark.labelling import overlay
from rq_benchmark.validation.staging import Stage

_TRAIL = 4  # decisions of motion that a line shows
_MARGIN = 6


def draw(stage: Stage, sketch: World, caption: str, path: Path) -> Path:
    """Returns where the picture is: under a numbered name, if another file has this one."""
    objects = stage.scene(sketch).objects
    for edges, size in ([X0, X1], WIDTH), ([Y0, Y1], HEIGHT):
        shown = objects[:, edges][(objects[:, 0] != WALL) | (abs(objects[:, edges[0]]) < size)]
        if shown.min() < 0 or shown.max() > size:
            objects[:, edges] += (size - shown.min() - shown.max()) // 2
    labels = ["a wall" if kind == "wall" else kind for kind in stage.kinds]  # "wall" is unlabelled
    screen = overlay.draw_boxes(None, [(labels[row[0]], row[1:5]) for row in objects.tolist()])
    pen = ImageDraw.Draw(screen)
    for kind, x0, y0, x1, y1, vx, vy in objects.tolist():
        line = np.cumsum([[(x0 + x1) / 2, (y0 + y1) / 2], [_TRAIL * vx, _TRAIL * vy]], axis=0)
        pen.line((overlay.SCALE * line).ravel().tolist(), overlay.ink(stage.kinds[kind]), 2)
    lines = [*wrap(caption, 66), *wrap(spell(sketch), 66)]
    step = overlay.TEXT_SIZE + 4
    picture = overlay.blank(screen.width, screen.height + step * len(lines) + 2 * _MARGIN)
    picture.paste(screen)
    ImageDraw.Draw(picture).rectangle((0, 0, screen.width - 1, screen.height), None, overlay.FAINT)
    for number, text in enumerate(lines):
        overlay.write(picture, _MARGIN, screen.height + _MARGIN + step * number, text)
    png = BytesIO()
    picture.save(png, "PNG")
    free, number = path, 1
    while free.exists() and not (free.is_file() and free.read_bytes() == png.getvalue()):
        free = path.with_stem(f"{path.stem}-{(number := number + 1)}")
    write(free, png.getvalue())
    return free
