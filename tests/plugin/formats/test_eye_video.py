import random

import av
import numpy as np
import pytest
from PIL import Image

from fernsight.errors import bad_input
from fernsight.formats.eye_video import find_eye_videos, read_image


def write_video(path, levels, codec="mjpeg", pixel_format="yuvj422p", size=(50, 34)):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=50, width=size[0], height=size[1], pix_fmt=pixel_format)
        for level in levels:
            gray = np.full(size[::-1], level, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(gray, "gray")))
        container.mux(stream.encode())
    return path


def test_a_tag_that_is_not_utf_8_does_not_matter(tmp_path):
    path = write_video(tmp_path / "eye.avi", [50, 60])
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe4\xff\xfe"))
    assert len(frames_of(path)) == 2


def frames_of(path):
    (video,) = find_eye_videos(path)
    return list(video.frames())


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.mp4", "mjpeg", "yuvj422p"),
        ("a.AVI", "libx264", "yuvj420p"),
        ("a.mkv", "ffv1", "gray16le"),
        ("a.mov", "png", "rgb24"),
    ],
)
def test_frames_come_gray_in_order_and_evenly_timed(tmp_path, name, codec, pixel_format):
    frames = frames_of(write_video(tmp_path / name, range(40, 200, 20), codec, pixel_format))
    assert [frame.number for frame in frames] == list(range(8))
    assert [frame.timestamp for frame in frames] == pytest.approx(np.arange(8) / 50)
    assert [frame.gray.mean() for frame in frames] == pytest.approx(range(40, 200, 20), abs=3)
    assert all(frame.gray.shape == (34, 50) and frame.gray.flags.c_contiguous for frame in frames)


def test_a_recording_gives_its_eyes_in_pupil_time_and_not_its_world(tmp_path):
    for name in ("eye0", "eye1", "world"):
        write_video(tmp_path / f"{name}.mp4", [50, 100, 150])
        np.save(tmp_path / f"{name}_timestamps.npy", [700.0, 700.1, 700.3])
    videos = find_eye_videos(tmp_path)
    assert [(video.eye_id, video.frame_count) for video in videos] == [(0, 3), (1, 3)]
    assert [frame.timestamp for frame in videos[1].frames()] == [700.0, 700.1, 700.3]


def test_a_broken_jpeg_does_not_shift_later_timestamps(tmp_path):
    path = write_video(tmp_path / "eye0.mp4", [50, 100, 150])
    np.save(tmp_path / "eye0_timestamps.npy", [1.0, 2.0, 3.0])
    with av.open(str(path)) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux()][1]
    content = bytearray(path.read_bytes())
    content[start : start + size] = b"\x01" * size
    path.write_bytes(content)
    assert [(frame.number, frame.timestamp) for frame in frames_of(path)] == [(0, 1.0), (2, 3.0)]


def test_timestamps_of_another_video_are_refused(tmp_path):
    write_video(tmp_path / "eye0.mp4", [50] * 9)
    np.save(tmp_path / "eye0_timestamps.npy", [1.0, 2.0])
    with pytest.raises(bad_input(), match="more frames than the 2 timestamps"):
        frames_of(tmp_path)


def test_pickled_timestamps_are_refused(tmp_path):
    write_video(tmp_path / "eye0.mp4", [50])
    np.save(tmp_path / "eye0_timestamps.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(bad_input(), match="damaged"):
        frames_of(tmp_path)


def test_images_come_in_natural_order_whatever_their_depth(tmp_path):
    Image.new("RGB", (8, 6), (130, 130, 130)).save(tmp_path / "zoë 2.PNG")
    Image.fromarray(np.full((6, 8), 140 * 16, np.uint16)).save(tmp_path / "zoë 10.png")
    Image.fromarray(np.full((6, 8), 150 * 256, np.uint16)).save(tmp_path / "zoë 11.tif")
    (tmp_path / "._zoë 2.PNG").write_bytes(b"left by macOS")
    assert [frame.gray[0, 0] for frame in frames_of(tmp_path)] == [130, 140, 150]


def test_what_holds_no_eye_frames_says_so(tmp_path):
    with pytest.raises(bad_input(), match="there is no"):
        find_eye_videos(tmp_path / "missing")
    with pytest.raises(bad_input(), match="no video and no images"):
        find_eye_videos(tmp_path)
    (tmp_path / "info.player.json").write_text("{}")
    write_video(tmp_path / "world.mp4", [50])
    with pytest.raises(bad_input(), match="has no eye video"):
        find_eye_videos(tmp_path)
    with pytest.raises(bad_input(), match="as a video"):
        find_eye_videos(tmp_path / "info.player.json")


def test_a_huge_image_is_refused_before_it_is_decoded(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 9000 9000 255 ")
    with pytest.raises(bad_input(), match="over the limit"):
        read_image(tmp_path / "huge.pgm")


@pytest.mark.parametrize("name", ["eye0.mp4", "eye0_timestamps.npy", "a.avi", "a.png", "a.tif", "a.jpg"])
def test_damaged_files_give_frames_or_an_error_that_names_them(tmp_path, name):
    write_video(tmp_path / "eye0.mp4", [50, 100, 150])
    np.save(tmp_path / "eye0_timestamps.npy", [1.0, 2.0, 3.0])
    write_video(tmp_path / "a.avi", [50, 100, 150], "libx264", "yuv420p")
    for suffix in ("png", "tif", "jpg"):
        Image.linear_gradient("L").resize((16, 16)).save(tmp_path / f"a.{suffix}")
    path, chance, refused = tmp_path / name, random.Random(0), 0
    sound = path.read_bytes()
    for _ in range(150):
        damaged = bytearray(sound[: chance.choice([len(sound), chance.randrange(1, len(sound))])])
        for _ in range(chance.randrange(8)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            frames = frames_of(tmp_path if name.startswith("eye") else path)
        except bad_input() as error:
            assert str(tmp_path) in str(error)
            refused += 1
        else:
            assert all(frame.gray.dtype == np.uint8 and frame.gray.ndim == 2 for frame in frames)
    assert refused
