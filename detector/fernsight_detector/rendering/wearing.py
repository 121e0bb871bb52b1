"""What an eye camera sees while a simulated person wears the headset."""

from collections.abc import Iterable, Iterator

import numpy as np

from fernsight_detector.rendering import camera
from fernsight_detector.rendering.canvas import Canvas, View, blur, log_uniform
from fernsight_detector.rendering.eyeball import Pose, draw_eye


def render_wearing(
    iris: int, face: int, directions: Iterable[tuple[float, float]], seed: int = 0, side: int = 192
) -> Iterator[np.ndarray]:
    """A frame for each direction of gaze: degrees right and up, NaN in a blink.

    `iris` seeds the pattern. `face` seeds the lids, the shades and the glints, which people may share. `seed` fixes
    this wearing: how the headset sits, its focus and exposure, and the pupil's size.
    """
    rng = np.random.default_rng([iris, seed, 5])
    x, y = side * rng.normal(0.5, 0.025, 2)
    view = View(side, side, x, y, side * rng.uniform(0.21, 0.27), rng.normal(0, 0.07))
    lighting = 170 * camera.light(np.ones((side, side), np.float32), Canvas(view), rng) ** 0.4
    defocus, noise, pupil_radius = rng.uniform(0.5, 1.0), rng.uniform(1, 2.5), log_uniform(rng, 0.27, 0.45)
    for right, up in directions:
        pupil_radius *= np.exp(rng.normal(0, 0.003))
        yaw, pitch = np.radians(np.nan_to_num([right, -up])).tolist()
        radiance = draw_eye(face, view, Pose(yaw, pitch, float(np.isfinite(right)), pupil_radius), iris).radiance
        image = blur((lighting * radiance).astype(np.float32), defocus) + noise * rng.standard_normal(
            (side, side), np.float32
        )
        yield np.clip(image + 0.5, 0, 255).astype(np.uint8)
