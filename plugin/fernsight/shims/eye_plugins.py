"""The two plugins in Pupil's eye process: one runs before pye3d, and one after it."""

import logging
import time
from collections import deque
from typing import Any, Dict, List, Optional, Tuple

from pupil_detector_plugins.detector_base_plugin import EVENT_KEY, PupilDetectorPlugin
from pupil_detector_plugins.visualizer_2d import draw_ellipse
from pyglui import ui

from .detector_client import DetectorClient
from .fallback import Datum, Fallback, find_2d
from .iris_tap import IrisTap, is_from_camera
from .supervisor import MISSING, RESTARTING

logger = logging.getLogger(__name__)

RESCUED_COLOUR = (0.1, 0.9, 0.4)
_RECENT_FRAMES = 1200
_REFRESH_S = 2.0
# pye3d keeps 30 stock observations for each part of the image, so these cover three directions of gaze.
_EYE_MODEL_OBSERVATIONS = 90


class _Properties:
    """What Pupil's `broadcast_properties` shows. Anybody can write to the bus, so nothing can be set."""

    def __init__(self, read: Any = dict) -> None:
        self.get_properties = read

    def update_properties(self, values: Any) -> None:
        pass


class Fernsight_Fallback(PupilDetectorPlugin):
    """Takes over on frames where the edge-based detector fails."""

    label = "Fernsight fallback"
    icon_chr = "F"
    icon_font = "roboto"
    order = 0.1005  # Between Pupil's 2D detector and pye3d.

    def __init__(self, g_pool: Any, **ignored: Any) -> None:
        super().__init__(g_pool)
        self._post_hoc = g_pool.app == "player"
        self._client = DetectorClient(g_pool.eye_id, patient=self._post_hoc)
        self._fallback = Fallback(self._client.ask, self._has_eye_model)
        self._tap = None if self._post_hoc else IrisTap(g_pool.ipc_sub_url, g_pool.eye_id, self._client.supervisor.send)
        self._recent: "deque[bool]" = deque(maxlen=_RECENT_FRAMES)
        self._frame_seen = False
        self._rescued: Optional[Datum] = None
        self._drawn: Optional[Datum] = None
        self._reported = {""}
        self._refreshed = 0.0

    @classmethod
    def parse_pretty_class_name(cls) -> str:
        return "Fernsight Fallback"

    @property
    def pupil_detector(self) -> _Properties:
        return _Properties(self._status)

    def recent_events(self, events: Dict[str, Any]) -> None:
        self._frame_seen, self._rescued = False, None
        try:
            self._client.keep_up()
            self._back_up(events)
            if self._client.supervisor.state in (MISSING, RESTARTING):
                self._report(self._client.supervisor.problem, "its worker is down")
        except Exception as error:  # Anything that escapes ends the eye process.
            self._report(repr(error), "a frame was left as it was")

    def finish_frame(self, events: Dict[str, Any]) -> None:
        """Called once all detectors have run."""
        try:
            if not self._frame_seen:
                self._back_up(events)  # Another maker's 2D detector may run after us.
            if self._rescued is not None:
                self._fallback.finish(self._rescued, events[EVENT_KEY])
            frame = events.get("frame")
            if frame:
                self._drawn = self._rescued
                if self._tap:  # Last, so that no rescue waits behind it.
                    self._tap.offer(frame, is_from_camera(self.g_pool.capture, frame), self._client.iris_every_s)
        except Exception as error:
            self._report(repr(error), "a frame was left unmarked")

    def _back_up(self, events: Dict[str, Any]) -> None:
        frame, datum = events.get("frame"), find_2d(events.get(EVENT_KEY, ()))
        if not frame or datum is None:
            return
        self._frame_seen = True
        unanswered = self._client.unanswered
        is_on = self.enabled and self._client.settings["rescuing"]
        if is_on and self._fallback.rescue(datum, frame.gray, self.g_pool.roi.bounds):
            self._rescued = datum
        elif self._post_hoc and self._client.unanswered > unanswered:
            datum["fallback_skipped"] = True
            self._report("run `fernsight doctor`, then Redetect", "the result is incomplete")
        self._recent.append(self._rescued is not None)

    def _has_eye_model(self) -> bool:
        for plugin in self.g_pool.plugins:
            if type(plugin).__name__ == "Pye3DPlugin":
                return bool(plugin.detector.long_term_model.n_observations >= _EYE_MODEL_OBSERVATIONS)
        return False

    def _report(self, cause: str, effect: str) -> None:
        """Once for each cause, as Pupil shows its log on the world window."""
        if cause not in self._reported and len(self._reported) < 100:
            self._reported.add(cause)
            logger.error(f"Fernsight fallback: {effect}: {cause}")  # Pupil's log mangles % arguments.

    def _status(self) -> Dict[str, Any]:
        return {
            "worker": self._client.supervisor.state,
            "problem": self._client.supervisor.problem or self._client.settings["problem"],
            "rescuing": self._client.settings["rescuing"],
            "model": self._client.settings["model"],
            "rescued_share": sum(self._recent) / max(len(self._recent), 1),
            "unanswered": self._client.unanswered,
            "has_eye_model": self._has_eye_model(),
        }

    def init_ui(self) -> None:
        super().init_ui()
        self.menu.label = self.pretty_class_name
        self._lines = [ui.Info_Text(" ") for _ in range(3)]
        switch = ui.Switch(
            "rescuing",
            label="Rescue failed frames",
            getter=lambda: self._client.settings["rescuing"],
            setter=lambda is_on: self._client.choose(rescuing=bool(is_on)),
        )
        selector = ui.Selector(
            "model",
            label="Model",
            selection_getter=self._models,
            getter=lambda: self._client.settings["model"],
            setter=lambda name: self._client.choose(model=name),
        )
        about = "Finds the pupil where the 2D detector fails, and draws it in green. Closed eyes are left alone."
        self.menu.extend([ui.Info_Text(about), switch, selector, *self._lines])

    def _models(self) -> Tuple[List[str], List[str]]:
        names = sorted({"", self._client.settings["model"], *self._client.settings["models"]})
        return names, [name or "Shipped" for name in names]

    def draw(self) -> None:
        """Called after the other detectors have drawn, so that the rescued outline lies on top."""
        try:
            if self._drawn is not None:
                draw_ellipse(self._drawn["ellipse"], (*RESCUED_COLOUR, 1.0), thickness=3, draw_center=True)
            if not self.menu.collapsed:
                self._update_menu()
        except Exception as error:
            self._report(repr(error), "its menu may be out of date")

    def _update_menu(self) -> None:
        if time.monotonic() - self._refreshed > _REFRESH_S:
            self._refreshed = time.monotonic()
            self._client.refresh()
        status = self._status()
        texts = [
            "Rescued: {:.0%} of the last {} frames".format(status["rescued_share"], len(self._recent)),
            "Worker: {worker}. {problem}".format(**status),
            "The 3D eye model is fitted: calibrate with either gazer."
            if status["has_eye_model"]
            else "The 2D detector has not seen enough to fit the 3D eye model. Roll your eyes; "
            "if this stays, calibrate with the 2D gazer.",
        ]
        for line, text in zip(self._lines, texts):
            if line.text != text:
                line.text = text

    def cleanup(self) -> None:
        self._client.supervisor.close()
        if self._post_hoc and self._client.unanswered:
            skipped = "{} failed frames were skipped".format(self._client.unanswered)
            self._report(skipped, "the result is incomplete")


class Fernsight_Rescue_Mark(PupilDetectorPlugin):
    """The fallback's second turn in each frame. It has no menu."""

    label = "Fernsight rescue mark"
    order = 0.99
    menu = ()  # The base class walks it.
    pupil_detector = _Properties()

    def __init__(self, g_pool: Any, **ignored: Any) -> None:
        super().__init__(g_pool)

    def recent_events(self, events: Dict[str, Any]) -> None:
        for plugin in self.g_pool.plugins:
            if isinstance(plugin, Fernsight_Fallback):
                plugin.finish_frame(events)

    def gl_display(self) -> None:
        for plugin in self.g_pool.plugins:
            if isinstance(plugin, Fernsight_Fallback):
                plugin.draw()

    def init_ui(self) -> None:
        pass

    def deinit_ui(self) -> None:
        pass
