import numpy as np
import pytest

from fernsight.errors import bad_input
from fernsight.formats.gaze_dataset import list_dataset, read_listed


def write(path):
    path.parent.mkdir(exist_ok=True)
    np.savez(path, t=[0, 1], x=[1, 2], y=[3, 4])


def test_an_index_as_a_spreadsheet_saves_it(tmp_path):
    write(tmp_path / "a.npz")
    write(tmp_path / "more" / "b.npz")
    (tmp_path / "Index.csv").write_text("Study\n\nFile;Subject;Task\na.npz;007;out\n;;\nmore\\b.npz;7;back\n")
    listed = list_dataset(tmp_path)
    assert [item[:3] for item in listed] == [("007", "", "out"), ("7", "", "back")]
    assert read_listed(listed[1].path).x.tolist() == [1, 2]


def test_a_folder_a_person(tmp_path):
    write(tmp_path / "ann" / "out.npz")
    (tmp_path / "bo").mkdir()
    (tmp_path / "bo" / "out.csv").write_text("time_s,x_deg,y_deg\n0,1,2\n0.01,3,4\n")
    (tmp_path / "bo" / "photo.jpg").touch()
    listed = list_dataset(tmp_path)
    assert [item[:3] for item in listed] == [("ann", "", "out"), ("bo", "", "out")]
    assert read_listed(listed[1].path).x.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.npz,1", "two or more people"),
        ("a.npz,1\na.npz,2", "line 3: a.npz is listed twice"),
        ("a.npz,1\nb.npz,2", "line 3: there is no"),
        ("a.npz,", "line 2: a row needs"),
    ],
)
def test_a_wrong_index(tmp_path, rows, cause):
    write(tmp_path / "a.npz")
    (tmp_path / "index.csv").write_text(f"file,subject\n{rows}\n")
    with pytest.raises((ValueError, OSError), match=cause):
        list_dataset(tmp_path)


def test_wrong_arrays(tmp_path):
    (tmp_path / "text.npz").write_text("t,x,y")
    np.savez(tmp_path / "partial.npz", t=[0, 1])
    np.savez(tmp_path / "objects.npz", t=np.array([None]), x=[0], y=[0])
    for path in tmp_path.glob("*.npz"):
        with pytest.raises(bad_input(), match=f"{path.name} is not an .npz of t, x and y"):
            read_listed(path)
