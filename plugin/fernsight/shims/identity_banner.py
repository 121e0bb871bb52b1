"""What the world window shows of identity over its picture: state and trust, and where to look while enrolling."""

import textwrap
import time
from typing import List, Optional, Tuple

import gl_utils
import glfw
from pyglui import ui
from pyglui.pyfontstash import fontstash

from .framing import Message

_COLOURS = {
    "verified": (0.35, 1.0, 0.5, 1.0),
    "uncertain": (1.0, 0.85, 0.25, 1.0),
    "rejected": (1.0, 0.35, 0.3, 1.0),
    "absent": (1.0, 1.0, 1.0, 1.0),
}
_NOTICE_S, _NOTICE_COLUMNS, _NOTICE_LINES = 12.0, 90, 5
# In shares of the window. The open menu covers its right third, and the banner its foot.
_MARKS = ((0.35, 0.45), (0.04, 0.2), (0.6, 0.1), (0.6, 0.8), (0.04, 0.8), (0.35, 0.1), (0.35, 0.45))


def headline(status: Optional[Message]) -> str:
    if status is None:
        return "Identity: not running"
    enrolment = status["enrolment"]
    if enrolment and enrolment["stage"] != "adding":
        what = "{name}: {usable_s:.0f} of {target_s:.0f} s".format(**enrolment)
        if not enrolment["recording"]:
            return "Not saved yet: {name}".format(**enrolment)
        return f"Reading the iris of {what}" if enrolment["stage"] == "iris" else f"Recording {what}"
    name = dict(status["profiles"]).get(status["user"], "Identity")
    return f"{name}: {status['state']}, trust {status['trust']:.0%}"


def _mark(status: Optional[Message]) -> Optional[Tuple[float, float]]:
    enrolment = status and status["enrolment"]
    if not (enrolment and enrolment["recording"] and enrolment["stage"] == "iris"):
        return None
    return _MARKS[min(max(int(len(_MARKS) * enrolment["usable_s"] / enrolment["target_s"]), 0), len(_MARKS) - 1)]


class Banner:
    def __init__(self) -> None:
        self._font = fontstash.Context()
        self._font.add_font("opensans", ui.get_opensans_font_path())
        self._notice, self._noticed_at = "", 0.0

    def _news(self, status: Optional[Message]) -> List[str]:
        """The menu's notice, for a while: in a small window it lies below the menu's edge."""
        if status and status["notice"] != self._notice:
            self._notice, self._noticed_at = status["notice"], time.monotonic()
        if time.monotonic() - self._noticed_at > _NOTICE_S:
            return []
        return textwrap.wrap(self._notice, _NOTICE_COLUMNS, max_lines=_NOTICE_LINES)

    def draw(self, status: Optional[Message]) -> None:
        window = glfw.get_current_context()
        width, height = glfw.get_framebuffer_size(window)
        scale = gl_utils.get_content_scale(window)
        gl_utils.make_coord_system_pixel_based((height, width, 3))
        texts = [
            (headline(status), 30, 20 * scale, height - 52 * scale),
            (status["explanation"] if status else "", 20, 20 * scale, height - 22 * scale),
        ]
        for row, line in enumerate(reversed(self._news(status))):
            texts.append((line, 20, 20 * scale, height - (96 + 24 * row) * scale))
        mark = _mark(status)
        if mark:
            texts.append(("+", 90, mark[0] * width, mark[1] * height))
        shadow, colour = (0.0, 0.0, 0.0, 1.0), _COLOURS[status["state"] if status else "absent"]
        for text, size, x, y in texts:
            self._font.set_size(size * scale)
            for blur, ink in ((4.0, shadow), (2.0, shadow), (0.0, colour)):
                self._font.set_blur(blur)
                self._font.set_color_float(ink)
                self._font.draw_text(x, y, text)
        gl_utils.make_coord_system_norm_based()
