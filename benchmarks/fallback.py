"""usage: fallback.py DATA    The fallback rule behind Pupil 2D, on the real Pupil Core clips.

The reference is Pupil 2D on the untouched clip. Needs pupil-detectors.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from spoiling import spoil

from fernsight.formats.eye_video import open_eye_video
from fernsight.formats.labelled import read_labelled
from fernsight.pupils.rescue.messages import FailedFrame, without_worker
from fernsight.pupils.rescue.rule import Rescuer, answer_still
from fernsight.pupils.stock import ellipse_of, stock_detector
from fernsight.shims.fallback import FAILED_CONFIDENCE, Fallback
from fernsight_detector import Detector, Tracker
from fernsight_detector.pupil import HIT_DISTANCE_PX

CLIPS = ("pupil-core-192-a.avi", "pupil-core-192-b.avi")
DETECTOR = Detector()


class Run(NamedTuple):
    confidence: np.ndarray
    outlines: np.ndarray  # (n, 5), NaN where not usable
    rescued: np.ndarray
    stock_confidence: np.ndarray

    @property
    def stock_failed(self):
        return self.stock_confidence <= FAILED_CONFIDENCE

    @property
    def centres(self):
        return self.outlines[:, :2]


def stock_data(frames, times):
    detect = stock_detector()
    return [detect(gray, time) for gray, time in zip(frames, times, strict=True)]


def run(frames, data, rescuing=True, failing=()):
    """Backs those stock data, of which the `failing` ones are made to fail."""
    fallback, data = Fallback(without_worker(Rescuer(Tracker(DETECTOR)).answer)), [dict(datum) for datum in data]
    for number in failing:
        data[number]["confidence"] = 0.0
    stock_confidence = np.array([datum["confidence"] for datum in data])
    for gray, datum in zip(frames, data, strict=True):
        if rescuing and fallback.rescue(datum, gray):
            fallback.finish(datum)
    confidence, outlines = np.array([datum["confidence"] for datum in data]), np.array([*map(ellipse_of, data)])
    outlines[confidence <= FAILED_CONFIDENCE] = np.nan
    return Run(confidence, outlines, np.array(["rescued" in datum for datum in data]), stock_confidence)


def closed_eyes(frames, reference):
    """By neither detector's word: where the pupil ever goes, no spot is nearly as dark as it is."""
    sure = reference.confidence >= 0.98
    low, high = np.percentile(reference.centres[sure], [0.1, 99.9], axis=0).astype(int)
    (left, top), (right, bottom) = low - 8, high + 9
    darkest = np.array([cv2.blur(gray[top:bottom, left:right], (5, 5)).min() for gray in frames], float)
    return darkest > np.median(darkest[sure]) + 25


def blinks(confidence, rate_hz):
    """First and last frames, by the method and defaults of Player's blink detector.

    An onset that gets no offset is dropped; Player would join it to the next blink, seconds later.
    """
    half = round(0.1 * rate_hz)
    response = np.convolve(confidence, np.repeat([-1, 1], half) / (2 * half), "same") / 0.45
    found, start, ending = [], None, False
    for number, value in enumerate(response):
        if ending and value >= -0.5:
            found.append((start, number - 1))
            start, ending = None, False
        if value > 0.5 >= response[number - 1] and (start is None or number - start > 2 * half):
            start = number
        ending = start is not None and value < -0.5
    return found


def shortening_ms(clip, confidence):
    """For each of the reference's blinks that holds a closed eye; infinite where it is lost."""
    after = blinks(confidence, clip.rate_hz)
    for start, end in clip.blinks:
        kept = sum(last - first for first, last in after if first < end and last > start)
        yield 1000 * (end - start - kept) / clip.rate_hz if kept else np.inf


def gaze_directions(centres, reference):
    """Unit vectors, on a sphere fitted to the reference: a pupil is foreshortened towards the eye's centre."""
    x, y, major, minor, angle = reference.outlines[reference.confidence >= 0.98].T
    along = np.column_stack([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    sine = np.sqrt(1 - (minor / major) ** 2)
    middle = np.linalg.lstsq(along * sine[:, None], (along[:, 0] * x + along[:, 1] * y) * sine)[0]
    across = (centres - middle) / np.median(np.hypot(x - middle[0], y - middle[1]) / sine)
    return np.column_stack([across, np.sqrt((1 - (across**2).sum(axis=1)).clip(0))])


def steps(centres):
    """Pixels from the frame before."""
    return np.linalg.norm(np.diff(centres, axis=0, prepend=np.nan), axis=1)


class Clip:
    def __init__(self, path):
        _, times, frames = zip(*open_eye_video(path).frames(), strict=True)
        frames, count = np.array(frames), len(frames)
        self.rate_hz = 1 / np.median(np.diff(times))
        data = stock_data(frames, times)
        self.reference = reference = run(frames, data, rescuing=False)
        self.closed = closed_eyes(frames, reference)
        self.blinks = [span for span in blinks(reference.confidence, self.rate_hz) if self.closed[slice(*span)].any()]
        # A fixation: the reference stays within 1 px for the three frames on either side.
        windows = np.lib.stride_tricks.sliding_window_view(reference.centres, 7, axis=0)
        self.still = np.pad(np.ptp(windows, axis=2).max(axis=1) < 1, 3)

        rng = np.random.default_rng(0)
        stretches = [range(start, start + rng.integers(1, 31)) for start in range(20, count - 40, 45)]
        around_blinks = [range(max(start - 20, 0), min(end + 20, count)) for start, end in self.blinks]
        self.runs = {
            "untouched": run(frames, data),
            "stock made to fail in stretches": run(frames, data, failing=np.concatenate(stretches)),
            "stock always failing": run(frames, data, failing=range(count)),
        }
        for name, spans in (("spoiled in stretches", stretches), ("spoiled around blinks", around_blinks)):
            spoiled = spoil(frames, reference.outlines, spans)
            self.runs[name] = run(spoiled, stock_data(spoiled, times))

    def measures(self, name):
        result, reference = self.runs[name], self.reference
        ours, before = result.rescued, np.roll(result.rescued, 1)
        step, has_reference = steps(result.centres), ~reference.stock_failed
        directions = [gaze_directions(each.centres, reference) for each in (result, reference)]
        degrees = np.degrees(np.linalg.norm(directions[0] - directions[1], axis=1))
        hand_over = (ours != before) & self.still & np.isfinite(step)
        error = np.linalg.norm(result.centres - reference.centres, axis=1)
        stock_is_right = np.where(ours, np.roll(error, 1), error) < 0.25
        return {
            "stock right": step[hand_over & stock_is_right],
            "closed": ours[self.closed],
            "shortened": list(shortening_ms(self, result.confidence)),
            "shortened alone": list(shortening_ms(self, result.stock_confidence)),
            "rescued": ours[result.stock_failed & has_reference],
            "step": step[ours & before & self.still],
            "stock step": steps(reference.centres)[ours & before & self.still],
            "take-over": step[hand_over & ours],
            "hand-back": step[hand_over & ~ours],
            "degrees": degrees[ours & has_reference],
            "fit": (result.confidence >= 0.8)[ours],
        }


def report(name, clips):
    each = [clip.measures(name) for clip in clips]
    m = {key: np.concatenate([measures[key] for measures in each]) for key in each[0]}
    lost = np.isinf(m["shortened"])
    print(f"{name}: closed-eye frames rescued: {m['closed'].sum()} of {len(m['closed'])}")
    print(f"{name}: blinks lost: {lost.sum()} of {len(lost)}")
    print(f"{name}: most that a blink is shortened: {m['shortened'][~lost].max():.0f} ms")
    if name.startswith("spoiled"):
        ours, alone = ((m[key] > 35).sum() for key in ("shortened", "shortened alone"))
        print(f"{name}: blinks lost or shortened by over 35 ms: {ours}; with Pupil 2D alone {alone}")
    if not len(m["rescued"]):
        return
    jitter, stock_jitter = (np.sqrt(np.mean(m[key] ** 2)) for key in ("step", "stock step"))
    print(f"{name}: failed open-eye frames rescued: {m['rescued'].mean():.1%} of {len(m['rescued'])}")
    print(f"{name}: rescues fit for calibration: {m['fit'].mean():.1%}")
    print(f"{name}: jitter in fixations: {jitter:.3f} px, {jitter / stock_jitter:.2f} times the stock detector's")
    if len(jumps := np.concatenate([m["take-over"], m["hand-back"]])):
        print(
            f"{name}: hand-overs under 0.5 px: {np.mean(jumps < 0.5):.1%} of {len(jumps)} "
            f"(to the fallback {np.mean(m['take-over'] < 0.5):.1%}, back {np.mean(m['hand-back'] < 0.5):.1%})"
        )
        right = m["stock right"]
        print(f"{name}: the same where Pupil 2D is within 0.25 px: {np.mean(right < 0.5):.1%} of {len(right)}")
    median, tail = np.percentile(m["degrees"], [50, 95])
    print(f"{name}: gaze error of rescues: median {median:.2f}, 95th percentile {tail:.2f} degrees")


def report_calibration_class(eyes):
    """On labelled images that Pupil 2D gives up on. A closed eye counts as a miss."""
    hits = []
    for recording in read_labelled(eyes):
        for gray, label in recording.images():
            answer = answer_still(DETECTOR, FailedFrame(gray.tobytes(), gray.shape, 0.0, None))
            if answer and answer.fit_for_calibration and stock_detector()(gray, 0)["confidence"] <= FAILED_CONFIDENCE:
                hits.append(bool(label) and np.hypot(*np.subtract(answer.outline, label)[:2]) <= HIT_DISTANCE_PX)
    print(f"labelled images: rescues fit for calibration that are within 5 px: {np.mean(hits):.2%} of {len(hits)}")


if __name__ == "__main__":
    clips = [Clip(Path(sys.argv[1], "videos", name)) for name in CLIPS]
    for name in clips[0].runs:
        report(name, clips)
    report_calibration_class(Path(sys.argv[1], "eyes"))
