"""Each tool's corners, `difficult`, and the options of the commands that read labels."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from rq_agent.support.errors import InputError
from rq_benchmark.cli import main
from rq_benchmark.labelling import dataset, voc
from rq_benchmark.labelling.fitting import fit_folder
from rq_benchmark.labelling.scoring import accuracies, score

IMAGE = Path(__file__).parents[3] / "fixtures/frames/riverraid_1.png"
HEADS = {
    "voc": "",
    "labelimg": "<folder/><source><database>Unknown</database></source><segmented>0</segmented>",
    "cvat": "<source><database>Unknown</database><annotation>Unknown</annotation></source>",
    "label-studio": "<source><database>MyDatabase</database><annotation>COCO2017</annotation>"
    "</source><owner><name>Label Studio</name></owner>",
    "roboflow": "<folder/><path>a.png</path><source><database>roboflow.com</database></source>",
}
WRITES = {
    "voc": lambda x0, y0, x1, y1: (x0 + 1, y0 + 1, x1, y1),
    "labelimg": lambda x0, y0, x1, y1: (max(x0, 1), max(y0, 1), x1, y1),
    "cvat": lambda *box: map(float, box),
    "label-studio": lambda *box: box,
    "roboflow": lambda *box: (edge + 1 for edge in box),
}


def save(file, head, objects, size=(160, 210)):
    """An object is a class, its four corners, and perhaps its `difficult`."""
    tags = "name", "xmin", "ymin", "xmax", "ymax", "difficult"
    text = "<size><width>{}</width><height>{}</height></size>".format(*size)
    for each in objects:
        name, *rest = (f"<{tag}>{value}</{tag}>" for tag, value in zip(tags, each, strict=False))
        text += f"<object>{name}<bndbox>{''.join(rest[:4])}</bndbox>{''.join(rest[4:])}</object>"
    file.write_text(f"<annotation>{head}{text}</annotation>")


def redraw(folder, frame, tool, numbers_of=None):
    write = WRITES[numbers_of or tool]
    objects = [(kind, *write(*box)) for kind, box in zip(frame.kinds, frame.boxes, strict=True)]
    save(folder / f"{frame.name}.xml", HEADS[tool], objects)


@pytest.fixture
def read(tmp_path):
    def read(head, *objects, size=(160, 210), times=1, **options):
        image = Image.open(IMAGE).resize((160 * times, 210 * times), Image.Resampling.NEAREST)
        image.save(tmp_path / "a.png")
        save(tmp_path / "a.xml", head, objects, size)
        return voc.read_folder(tmp_path, **options)[0]

    return read


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dataset, "_MOVES", 150)
        dataset.make_dataset("riverraid", 12, folder, held_out=0)
    return folder


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "frames")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(command.split()), *capsys.readouterr())


@pytest.mark.parametrize(
    ("tool", "shot", "whole"),
    [
        ("voc", (77, 101, 77, 108), (1, 1, 160, 210)),
        ("labelimg", (76, 100, 77, 108), (1, 1, 160, 210)),
        ("cvat", (75.62, 100.4, 77.3, 107.5), (0.0, 0.0, 160.0001, 210.0)),
        ("label-studio", (76, 100, 77, 108), (0, 0, 160, 210)),
        ("roboflow", (77, 101, 78, 109), (1, 1, 161, 211)),
    ],
)
def test_each_tools_corners_give_the_same_boxes(read, tool, shot, whole):
    objects = ("shot", *shot), ("wall", *whole)
    other = HEADS["roboflow" if tool == "cvat" else "cvat"]
    for frame in read(HEADS[tool], *objects), read(other, *objects, corners=tool.upper()):
        assert frame.boxes == ((76, 100, 77, 108), (0, 0, 160, 210))
        assert (frame.corners, frame.labeller) == (tool, "")


def test_edges_go_to_the_nearest_pixel_of_the_console_and_a_box_keeps_one(read):
    objects = ("shot", 303, 401, 309, 431), ("shot", 639.5, 839.5, 640, 840)
    frame = read(HEADS["cvat"], *objects, size=(640, 840), times=4)
    assert frame.boxes == ((76, 100, 77, 108), (159, 209, 160, 210))


@pytest.mark.parametrize("tool", HEADS)
def test_true_boxes_from_any_tool_score_and_fit_as_ours_do(folder, run, tool):
    fit_folder(folder, Path("ours.toml"))
    for frame in voc.read_folder(folder):
        redraw(folder, frame, tool)
    scored = json.loads(run("detector score frames --json")[1])
    assert (scored["overall"]["centroid_error"], scored["kinds"]["wall"]["f1"]) == (0, 1)
    assert scored["relations"]["rich"]["same_frames"] == 1
    assert (scored["corners"], scored["reference"]) == ({tool: 12}, "labels of unstated origin")
    assert "(12 of 12 files)" in run("detector fit frames --out theirs.toml")[1]
    assert Path("theirs.toml").read_text() == Path("ours.toml").read_text()


def test_the_option_reaches_every_command(folder, run):
    for frame in voc.read_folder(folder):
        redraw(folder, frame, "voc", numbers_of="roboflow")
    assert run("detector score frames")[0] == 2
    for command in "score frames", "fit frames --out a.toml":
        told = json.loads(run(f"detector {command} --corners roboflow --json")[1])
        assert told["corners"] == {"roboflow": 12}
    errors = "errors constant:FIRE --game riverraid --episodes 1 --out a.json --mark-episodes 0"
    told = run(f"detector {errors} --mark fast --labels frames --corners roboflow --json")[1]
    mark = json.loads(told)["mark"]
    assert (mark["centroid_error"], mark["corners"]) == (0, {"roboflow": 12})


@pytest.mark.parametrize("tool", ["labelimg", "cvat"])
def test_our_boxes_keep_their_place_and_origin_when_a_tool_saves_them_again(folder, tool):
    before = voc.read_folder(folder)
    first = before[0]
    ours = [(k, *WRITES["voc"](*box)) for k, box in zip(first.kinds, first.boxes, strict=True)]
    save(folder / f"{first.name}.xml", HEADS[tool], [*ours, ("trophy", 70, 50, 75, 60)])
    expected = [(*first.boxes, (70, 50, 75, 60)), *(frame.boxes for frame in before[1:])]
    after = voc.read_folder(folder)
    assert [frame.boxes for frame in after] == expected
    assert after[0].labeller.startswith("machine-labelled")
    assert score("fast", folder).corners == {"rqbench": 11, "resaved": 1}

    (folder / "dataset.json").unlink()
    with pytest.raises(InputError, match=f"--corners {tool} if you drew"):
        voc.read_folder(folder)
    assert voc.read_folder(folder, corners="voc")[0].boxes[:-1] == first.boxes
    assert voc.read_folder(folder, corners=tool)[1].boxes == before[1].boxes


@pytest.mark.parametrize(
    ("head", "box", "options", "message"),
    [
        ("", (5, 5, 9, 9), {"size": (320, 420)}, "size/width is 320, but its image is 160 × 210"),
        ("", (5, 5, 9, 9), {"times": 2}, "size/width is 160, but its image is 320 × 420"),
        ("", (0, 5, 9, 9), {}, "corner at 0"),
        (HEADS["roboflow"], (5, 5, 162, 9), {}, "outside"),
        (HEADS["cvat"], (5, 5, 161, 9), {}, "outside"),
        (
            "<folder>VOC</folder><source><database>roboflow.ai</database></source>",
            (5, 5, 9, 9),
            {},
            "supervision",
        ),
        ("", (5, 5, 9, 9, "hard"), {}, "difficult is 'hard'"),
        ("", (5, 5, 9, 9), {"corners": "cvta"}, "Did you mean 'cvat'"),
        ("", (5, 5, 9, 9), {"classes": ["shot=agent", "shot=trophy"]}, "two kinds"),
    ],
    ids=range(9),
)
def test_what_is_ambiguous_is_refused(read, head, box, options, message):
    with pytest.raises(InputError, match=message):
        read(head, ("shot", *box), **options)


@pytest.mark.parametrize(("text", "origin"), [("PASCAL VOC2007", ""), ("Coco Li", "Coco Li")])
def test_a_data_sets_name_is_no_origin(read, text, origin):
    assert read(f"<source><annotation>{text}</annotation></source>").labeller == origin


def test_a_difficult_object_is_neither_found_nor_missed(read):
    def at(kind, x):
        return kind, x, 10, x + 2, 12

    hard = [(*at(kind, x), 1) for kind, x in [("shot", 14), ("shot", 50), ("wall", 102)]]
    truth = read(HEADS["cvat"], (*at("shot", 10), 0), at("shot", 80), at("wall", 100), *hard)
    shots = [at("shot", x) for x in (11, 13, 15, 30)]  # a match, two excused, and a false one
    found = read(HEADS["cvat"], *shots, at("trophy", 50), ("wall", 100, 10, 105, 12))
    overall, kinds = accuracies([(truth, found)])
    assert (overall.labelled, overall.found, overall.matched) == (2, 3, 1)
    assert (kinds["wall"].labelled, kinds["wall"].found, kinds["wall"].matched) == (4, 6, 4)


def test_difficult_objects_leave_the_relations_alone_and_are_learned_from(folder, run):
    fit_folder(folder, Path("plain.toml"))
    frames = voc.read_folder(folder)
    for frame in frames:
        hard = frozenset(n for n, kind in enumerate(frame.kinds) if kind == "obstacle")
        voc.write_frame(frame._replace(difficult=hard), folder)
    assert "obstacle" not in fit_folder(folder, Path("hard.toml")).kinds
    assert Path("hard.toml").read_text() == Path("plain.toml").read_text()
    for frame in frames:
        kinds, boxes = (*frame.kinds, "obstacle"), (*frame.boxes, (76, 130, 84, 138))
        unseen = frame._replace(kinds=kinds, boxes=boxes, difficult={len(frame.boxes)})
        voc.write_frame(unseen, folder)
    scored = score("fast", folder)
    assert (scored.overall.f1, scored.relations["rich"].same_frames, scored.difficult) == (1, 1, 12)


def test_held_out_labels_count_in_any_letter_case_and_an_image_counts_once(folder):
    frame = voc.read_folder(folder)[0]
    label = folder / f"{frame.name}.xml"
    shutil.copy(label, folder / "copy.xml")
    with pytest.raises(InputError, match="same image"):
        voc.read_folder(folder)
    voc.write_image(frame, folder / "held-out")
    shutil.copy(label, folder / "held-out" / f"{frame.name}.XML")
    scored = score("fast", folder)
    assert (scored.held_out, scored.frames) == (True, 1)


@pytest.mark.parametrize(
    "command",
    [
        "score frames --corners cvat",
        "score frames --classes jet=agent",
        "fit frames --out a --classes agent",
        "errors random --game riverraid --out a.json --classes jet=agent",
        "errors random --game riverraid --out a.json --corners voc",
        "errors random --game riverraid --out a.json --mark-episodes 0",
    ],
)
def test_an_option_without_effect_is_refused(folder, run, command):
    code, _, error = run(f"detector {command}")
    assert (code, command.split()[-2] in error) == (2, True)
