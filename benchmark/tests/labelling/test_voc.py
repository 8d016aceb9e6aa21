"""Folders of Pascal VOC labels, as our own command and labelling tools save them."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rq_agent.support.errors import InputError
from rq_benchmark.labelling import annotation, voc
from rq_benchmark.labelling.frames import read_frame

IMAGE = Path(__file__).parents[3] / "fixtures/frames/riverraid_1.png"
KINDS, BOXES = ("own_shot", "wall"), ((76, 100, 77, 108), (0, 0, 160, 210))
CORNERS = {"own_shot": (77, 101, 77, 108), "wall": (1, 1, 160, 210)}


def xml(objects=CORNERS, head="", size=(160, 210)):
    boxes = "".join(
        f"<object><name>{name}</name><bndbox><xmin>{a}</xmin><ymin>{b}</ymin>"
        f"<xmax>{c}</xmax><ymax>{d}</ymax></bndbox></object>"
        for name, (a, b, c, d) in objects.items()
    )
    sides = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f"<annotation>{head}{sides}{boxes}</annotation>"


def save(folder, text, label="a.xml", image="a.png", change=lambda picture: picture):
    for name in filter(None, (label, image)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / label).write_text(text, "utf-8")
    if image:
        change(Image.open(IMAGE)).save(folder / image)


def assert_read_right(folder):
    (frame,) = voc.read_folder(folder)
    assert (frame.kinds, frame.boxes) == (KINDS, BOXES)
    assert np.array_equal(frame.screen, read_frame(IMAGE))
    return frame


def test_corners_are_written_from_one_and_inclusive(tmp_path):
    voc.write_frame(voc.Frame("a", read_frame(IMAGE), KINDS, BOXES, "a <model> & co"), tmp_path)
    written = re.findall(r"<[xy]m..>(\d+)", (tmp_path / "a.xml").read_text("utf-8"))
    assert list(map(int, written)) == [*CORNERS["own_shot"], *CORNERS["wall"]]
    assert assert_read_right(tmp_path).labeller == "a <model> & co"


def test_cvats_layout_floats_and_zero_at_the_edge(tmp_path):
    objects = {"own_shot": ("76.0", "99.8", "77.0", "108.25"), "wall": (0.0, 0.0, 160.0, 210.0)}
    head = "<source><annotation>Unknown</annotation></source>"
    save(tmp_path, xml(objects, head), "Annotations/set/a.xml", "JPEGImages/set/a.png")
    (tmp_path / "SegmentationClass").mkdir()
    Image.new("RGB", (160, 210)).save(tmp_path / "SegmentationClass/a.png")
    assert assert_read_right(tmp_path).labeller == ""


def test_labelimgs_paths_from_another_machine(tmp_path):
    head = r"<filename>C:\frames\Shot.PNG</filename><path>C:\frames\Shot.PNG</path>"
    save(tmp_path, xml(head=head, size=(0, 0)), "renamed.XML", "shot.png")
    (tmp_path / "._renamed.xml").write_bytes(b"\0\5\26\7")
    assert_read_right(tmp_path)


def test_enlarged_rgba_frames_and_loosely_spelt_classes(tmp_path):
    objects = {" Own Shot": (305, 301, 308, 324), "WALL": (1, 1, 640, 630)}

    def enlarge(picture):
        return picture.convert("RGBA").resize((640, 630), Image.Resampling.NEAREST)

    save(tmp_path, xml(objects, size=(640, 630)), change=enlarge)
    assert_read_right(tmp_path)


def test_an_empty_frame_counts_but_unlabelled_and_held_out_ones_do_not(tmp_path):
    save(tmp_path, xml({}))
    save(tmp_path, xml(), "held-out/b.xml", "held-out/b.png")
    Image.open(IMAGE).save(tmp_path / "c.png")
    assert [(frame.name, frame.boxes) for frame in voc.read_folder(tmp_path)] == [("a", ())]
    assert voc.count_unlabelled(tmp_path) == 1
    assert_read_right(tmp_path / "held-out")


def test_a_class_of_ones_own_must_be_named(tmp_path):
    save(tmp_path, xml({"Power Up": (1, 1, 2, 2)}))
    with pytest.raises(InputError, match="--classes"):
        voc.read_folder(tmp_path)
    assert voc.read_folder(tmp_path, ["", " power_up"])[0].kinds == ("power_up",)


def test_a_class_can_be_read_as_a_kind(tmp_path):
    save(tmp_path, xml({"Jet": (1, 1, 2, 2), "fuel tank": (3, 3, 4, 4), "shot": (5, 5, 5, 5)}))
    (frame,) = voc.read_folder(tmp_path, ["jet = Agent;Fuel-Tank=depot\r\nshot=own shot"])
    assert frame.kinds == ("agent", "depot", "own_shot")


def test_every_problem_is_named_at_once(tmp_path):
    save(tmp_path, xml({"obstical": (1, 1, 5, 5), "agent": (150, 1, 161, 5)}))
    save(tmp_path, xml({"trophee": (1, 1, 5, 5)}), "b.xml", None)
    save(tmp_path, xml(), "c.xml", "c.jpg")
    save(tmp_path, xml({"agent": (9, 1, 5, 5), "shot": ("1,5", 1, 5, 5)}), "d.xml", "d.png")
    with pytest.raises(InputError) as refusal:
        voc.read_folder(tmp_path)
    for problem in (
        "a.xml: Unknown class 'obstical'. Did you mean 'obstacle'?",
        "a.xml: The box [150, 1, 161, 5] is outside",
        "b.xml: Unknown class 'trophee'",
        "b.xml: Its image is missing",
        "c.xml: Its image: its colours are not the console's, as happens with JPEG",
        "d.xml: The box [9, 1, 5, 5] ends before it starts",
        "d.xml: Its bndbox/xmin is '1,5'",
    ):
        assert problem in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY x "y">]><annotation>&x;</annotation>', "DOCTYPE"),
        ("<annotation>", "no XML"),
        ("<annotations><image/></annotations>", "not Pascal VOC"),
        (xml({"agent": ("nan", 1, 2, 2)}), "Write a number"),
        (xml(head=" " * annotation.MAX_XML_BYTES), "over 1 MB"),
        (xml(head="<object/>" * 256), "over 256 objects"),
    ],
    ids=range(6),
)
def test_a_bad_label_file_is_refused(tmp_path, text, message):
    save(tmp_path, text)
    with pytest.raises(InputError, match=message):
        voc.read_folder(tmp_path)


def test_a_bad_folder_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no folder"):
        voc.read_folder(tmp_path / "none")
    with pytest.raises(InputError, match=r"no \.xml"):
        voc.read_folder(tmp_path)
    save(tmp_path, xml())
    save(tmp_path, xml(), image="a.bmp")
    with pytest.raises(InputError, match="Keep one"):
        voc.read_folder(tmp_path)
    monkeypatch.setattr(voc, "MAX_IMAGES", 0)
    with pytest.raises(InputError, match="Use fewer"):
        voc.read_folder(tmp_path)
