"""Labelling fixations on CamVid's street photos, and finding a map in them: python benchmarks/scene.py DATA [MODEL]

The first part needs the `scene` extra. The maps are drawn here, and warped into the photos.
"""

import sys
import time
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from fernsight.scene.labeller import Labeller
from fernsight.scene.map_finder import MapFinder
from fernsight_biometrics.gaze import SCENE_CLASSES

sys.path.append(str(Path(__file__).parents[1]))
from tests.plugin.scene.scenery import drawn_map, paste

# CamVid's class and its number, and the labels to count. Its cars include buses and trucks.
QUESTIONS = [
    ("cars", 8, ["car"]),
    ("cars", 8, ["car", "bus", "truck"]),
    ("pedestrians", 9, ["person"]),
    ("road", 3, ["car", "person"]),
    ("sky", 0, ["car", "person"]),
]
WORLD_SIZE = (1280, 960)


def agreement(photos: list[tuple[np.ndarray, np.ndarray]], model: str) -> None:
    """Places a fixation on every pixel that CamVid gives the class."""
    labeller = Labeller(model)
    labeller.label(photos[0][0])
    began = time.process_time()
    labelled = [(labeller.label(photo), truth) for photo, truth in photos]
    print(f"{model}: {(time.process_time() - began) / len(photos):.1f} s of CPU a frame")
    for name, number, answers in QUESTIONS:
        wanted = [SCENE_CLASSES.index(answer) for answer in answers]
        hits = [np.isin(labels[truth == number], wanted) for labels, truth in labelled if number in truth]
        by_photo = np.mean([of_photo.mean() for of_photo in hits])
        print(
            f"fixations on {name} labelled {' or '.join(answers)}: "
            f"{np.concatenate(hits).mean():.1%} of all, {by_photo:.1%} with each photo weighted equally"
        )


def posed(width: float, tilt: float, dice: np.random.Generator) -> np.ndarray:
    """The corners of a sheet that would span `width` of the frame, turned at random and tilted by degrees."""
    sheet = np.array([[-4, -3, 0], [4, -3, 0], [4, 3, 0], [-4, 3, 0]]) / 8 * width * WORLD_SIZE[0]
    turn = cv2.Rodrigues(np.array([0, 0, dice.uniform(0, 2 * np.pi)]))[0]
    points = sheet @ (cv2.Rodrigues(np.array([np.radians(tilt), 0, 0]))[0] @ turn).T
    return points[:, :2] / (1 + points[:, 2:] / 800) + dice.uniform(0.4, 0.6, 2) * WORLD_SIZE


def filmed(gray: np.ndarray, dice: np.random.Generator) -> np.ndarray:
    noisy = 0.7 * cv2.GaussianBlur(gray, (0, 0), 0.8) + dice.normal(20, 3, gray.shape)
    jpeg = cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


def map_finding(photos: list[np.ndarray]) -> None:
    dice, maps = np.random.default_rng(0), [drawn_map(100 + number) for number in range(len(photos))]
    streets = [cv2.resize(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), WORLD_SIZE) for photo in photos]
    finders = list(map(MapFinder, maps))
    for width, tilt in product((0.12, 0.25, 0.5), (0, 40, 60)):
        found = misplaced = 0
        for street, sheet, finder in zip(streets, maps, finders, strict=True):
            corners = posed(width, tilt, dice)
            outline = finder.outline(filmed(paste(street, sheet, corners), dice))
            if outline is not None:
                right = np.abs(outline - corners).max() < 0.05 * width * WORLD_SIZE[0]
                found, misplaced = found + right, misplaced + (not right)
        print(f"map {width:.0%} of the frame wide, tilted {tilt}: found {found} of {len(maps)}, misplaced {misplaced}")
    others = [paste(street, drawn_map(0), posed(0.4, 20, dice)) for street in streets]
    frames = [filmed(gray, dice) for gray in (*streets, *others)]
    began = time.process_time()
    false = [finder.outline(frame) is not None for finder, frame in product(finders[:3], frames)]
    print(f"map found where there is none, or another: {sum(false)} of {len(false)}")
    print(f"looking for the map: {(time.process_time() - began) / len(false):.2f} s of CPU a frame")


def main(data: Path, model: str = "facebook/detr-resnet-50") -> None:
    photos = []
    for annotation in sorted((data / "formats" / "street-camvid").glob("*annot/*.png")):
        photo = annotation.parent.with_name(annotation.parent.name.removesuffix("annot")) / annotation.name
        photos.append((cv2.imread(str(photo)), cv2.imread(str(annotation), cv2.IMREAD_GRAYSCALE)))
    map_finding([photo for photo, _ in photos])
    try:
        agreement(photos, model)
    except ValueError as error:
        print(f"agreement not measured: {error}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
