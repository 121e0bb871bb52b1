"""Simulated faults laid over real eye frames, such that an edge-based detector loses the outline."""

import cv2
import numpy as np

KINDS = ("glints", "streaks", "lashes", "haze")


def spoil(frames, outlines, stretches, seed=0, kinds=KINDS):
    """A copy of `frames` (n, height, width) with one fault in each range of `stretches`, the kinds in turn.

    `outlines` (n, 5) places the faults, and is NaN where unknown. A fault moves only once the pupil has
    gone a quarter of its diameter, so that it does not give the pupil's exact place away.
    """
    spoiled, known = frames.copy(), np.flatnonzero(np.isfinite(outlines[:, 0]))
    for count, stretch in enumerate(stretches):
        centre = None
        for number in stretch:
            x, y, major = outlines[known[np.abs(known - number).argmin()], :3]
            if centre is None or np.hypot(x - centre[0], y - centre[1]) > major / 4:
                centre, rng = (x, y), np.random.default_rng([seed, count])
                cover, level = _fault(kinds[count % len(kinds)], frames.shape[1:], centre, major / 2, rng)
            spoiled[number] = np.rint(frames[number] * (1 - cover) + level * cover)
    return spoiled


def _fault(kind, shape, centre, radius, rng):
    """How much of each pixel it covers, and its gray level."""
    cover, turn = np.zeros(shape, np.float32), rng.uniform(0, 2 * np.pi)

    def point(angle, distance):
        return np.rint(np.add(centre, distance * radius * np.array([np.cos(angle), np.sin(angle)]))).astype(int)

    if kind == "glints":
        for angle in turn + np.arange(4) * np.pi / 2 + rng.uniform(-0.3, 0.3, 4):
            cv2.circle(cover, point(angle, rng.uniform(0.9, 1.1)), round(0.3 * radius), 1, -1)
    elif kind == "streaks":
        for angle in (turn, turn + rng.uniform(0.8, 1.6)):
            cv2.line(cover, point(angle, 4), point(angle + np.pi + rng.uniform(-0.2, 0.2), 4), 0.8, round(radius / 4))
    elif kind == "lashes":
        for angle in np.linspace(-0.45, 0.45, 5) + rng.uniform(-0.05, 0.05, 5):
            cv2.line(cover, point(angle - np.pi / 2, 2.5), point(np.pi / 2 - 1.5 * angle, 1.5), 0.9, round(radius / 10))
    else:
        cv2.circle(cover, point(turn, 1.0), round(3 * radius), 0.6, -1)
    return cv2.GaussianBlur(cover, (0, 0), radius / (3 if kind == "haze" else 14)), 70 if kind == "lashes" else 255
