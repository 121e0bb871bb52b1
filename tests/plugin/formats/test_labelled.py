import math
import random
import sys

import av
import numpy as np
import pytest
from PIL import Image

from fernsight.errors import bad_input
from fernsight.formats.labelled import read_labelled

NAN = math.nan


def write_images(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for level, name in enumerate(names):
        Image.new("L", (384, 288), level).save(folder / name)


def labels_of(path):
    return {recording.name: [image.label for image in recording.images()] for recording in read_labelled(path)}


def near(*values):
    return pytest.approx(values, nan_ok=True)


@pytest.fixture
def sets(tmp_path):
    """One small recording in each layout."""
    root = tmp_path / "sets"
    write_images(root / "own", "a.png", "b.png", "c.png")
    (root / "own/labels.csv").write_text(
        "file,subject,x,y,major,minor,angle,visible\n"
        "a.png,ann,10.5,20,30,25,170,1\nb.png,ann,,,,,,0\nc.png,bob,1,2,,,,1\n"
    )
    write_images(root / "p1-left/frames", "0-eye.png", "90-eye.png")
    (root / "p1-left/pupil-ellipses.txt").write_text("90 | 299.5 142.75 20 30 -0.5235987756\n")
    write_images(root / "data set I", "0000000007.png", "0000000012.png")
    (root / "data set I.txt").write_text("EYE IMAGE X Y\r\n1 12 400 100\r\n\r\n")
    (root / "LPW/1").mkdir(parents=True)
    (root / "LPW/README.txt").write_text("Not labels.")
    (root / "LPW/1/4.txt").write_text("10.25 11.5\n12 13\n")
    with av.open(str(root / "LPW/1/4.avi"), "w") as container:
        stream = container.add_stream("mpeg4", rate=95, width=32, height=32)
        for _ in range(2):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32), np.uint8), "gray")))
        container.mux(stream.encode())
    return root


def test_each_layout_comes_out_in_our_units(sets):
    assert labels_of(sets) == {
        "own/ann": [near(10.5, 20, 30, 25, 170), None],
        "own/bob": [near(1, 2, NAN, NAN, NAN)],
        "p1-left": [near(299.5, 142.75, 60, 40, 60)],
        "data set I": [near(200, 238, NAN, NAN, NAN)],
        "LPW/1/4": [near(10.25, 11.5, NAN, NAN, NAN), near(12, 13, NAN, NAN, NAN)],
    }


@pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege there")
def test_linked_sets_are_read_once(sets, tmp_path):
    (tmp_path / "links").mkdir()
    (tmp_path / "links/swirski").symlink_to(sets / "p1-left")
    (tmp_path / "links/again").symlink_to(tmp_path / "links")
    assert list(labels_of(tmp_path / "links")) == ["swirski"]


def test_numbered_labels_get_their_own_image(sets):
    levels = {recording.name: next(recording.images()).gray[0, 0] for recording in read_labelled(sets)}
    assert levels["data set I"] == levels["p1-left"] == 1


def test_a_table_saved_from_a_spreadsheet_reads_the_same(tmp_path):
    write_images(tmp_path / "study/images", "a.png")
    table = tmp_path / "study/Labels.csv"
    table.write_text("\ufeffMy study\r\n\r\nY;File;X\r\n20,25;images\\a.png;10,5\r\n;;\r\n", encoding="utf-8")
    assert labels_of(table.parent) == {"study": [near(10.5, 20.25, NAN, NAN, NAN)]}
    assert len(read_labelled(table)[0]) == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("own/labels.csv", "file,x,y\nlost.png,1,2", "line 2: there is no image 'lost.png'"),
        ("own/labels.csv", "file,x,y\na.png,,2", "line 2: x and y are needed"),
        ("own/labels.csv", "file,x,y,visible\na.png,1,2,7", "visible must be 0 or 1"),
        ("own/labels.csv", "file,x,y,major\na.png,1,2,-4", "positive lengths"),
        ("LPW/1/4.txt", "1 2\n", "1 labels for the 2 frames"),
        ("LPW/1/4.txt", "1 2\n3,5 4\n", "line 2: expected 2 numbers"),
        ("data set I.txt", "1 13 4 4\n", "no image number 13"),
        ("p1-left/pupil-ellipses.txt", "5 | 1 1 1 1 1\n", "there is no image"),
    ],
)
def test_a_wrong_label_is_named(sets, name, text, message):
    (sets / name).write_text(text)
    with pytest.raises(bad_input(), match=message):
        labels_of(sets)


def test_a_folder_without_labels_says_what_it_needs(tmp_path):
    with pytest.raises(bad_input(), match="no labelled images"):
        read_labelled(tmp_path)


@pytest.mark.parametrize("name", ["own/labels.csv", "LPW/1/4.txt", "data set I.txt", "p1-left/pupil-ellipses.txt"])
def test_damaged_labels_give_finite_centres_or_an_error_that_names_the_place(sets, name):
    path, chance, refused = sets / name, random.Random(0), 0
    sound = path.read_bytes()
    for _ in range(60):
        damaged = bytearray(sound)
        for _ in range(chance.randrange(1, 4)):
            place = chance.randrange(len(damaged))
            damaged[place : place + 1] = chance.choice([b"", b"\n", b",", b" ", b'"', b"e999", b"nan", b"\xff", b"-"])
        path.write_bytes(damaged)
        try:
            labels = [label for labels in labels_of(path.parent).values() for label in labels if label]
        except bad_input() as error:
            assert str(sets) in str(error)
            refused += 1
        else:
            assert np.isfinite([label[:2] for label in labels]).all()
    assert refused
