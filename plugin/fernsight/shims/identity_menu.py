"""What the world window shows of identity: a banner with state and trust, and the menu."""

from typing import Any, Dict, List, Optional

import gl_utils
import glfw
from pyglui import ui
from pyglui.pyfontstash import fontstash

from .framing import Message
from .identity_link import IdentityLink

_IDENTIFY = "identify"
_COLOURS = {
    "verified": (0.35, 1.0, 0.5, 1.0),
    "uncertain": (1.0, 0.85, 0.25, 1.0),
    "rejected": (1.0, 0.35, 0.3, 1.0),
    "absent": (1.0, 1.0, 1.0, 1.0),
}


def _headline(status: Optional[Message]) -> str:
    if status is None:
        return "Identity: not running"
    enrolment = status["enrolment"]
    if enrolment and enrolment["recording"]:
        return "Recording {name}: {usable_s:.0f} of {target_s:.0f} s".format(**enrolment)
    if enrolment:
        return "Not saved yet: {name}".format(**enrolment)
    name = dict(status["profiles"]).get(status["user"], "Identity")
    return f"{name}: {status['state']}, trust {status['trust']:.0%}"


class Banner:
    def __init__(self) -> None:
        self._font = fontstash.Context()
        self._font.add_font("opensans", ui.get_opensans_font_path())

    def draw(self, status: Optional[Message]) -> None:
        window = glfw.get_current_context()
        width, height = glfw.get_framebuffer_size(window)
        scale = gl_utils.get_content_scale(window)
        gl_utils.make_coord_system_pixel_based((height, width, 3))
        lines = [(_headline(status), 30, 52), (status["explanation"] if status else "", 20, 22)]
        shadow, colour = (0.0, 0.0, 0.0, 1.0), _COLOURS[status["state"] if status else "absent"]
        for text, size, rise in lines:
            self._font.set_size(size * scale)
            for blur, ink in ((4.0, shadow), (2.0, shadow), (0.0, colour)):
                self._font.set_blur(blur)
                self._font.set_color_float(ink)
                self._font.draw_text(20 * scale, height - rise * scale, text)
        gl_utils.make_coord_system_norm_based()


class IdentityMenu:
    """Its buttons write to the worker's pipe. None of them sends a notification, which anyone could forge."""

    def __init__(self, menu: Any, link: IdentityLink) -> None:
        self.name = ""
        self.chosen = ""
        self._menu, self._link = menu, link
        self._deleting = ""
        self._layout: Any = None
        self._headline, self._explanation, self._notice = (ui.Info_Text("") for _ in range(3))

    def refresh(self) -> None:
        status, worker = self._link.status, self._link.worker
        self._headline.text = _headline(status)
        self._notice.text = status["notice"] if status else ""
        if status:
            self._explanation.text = f"{status['explanation']} {status['scene_status']}"
        elif worker.problem:
            self._explanation.text = f"The worker is {worker.state}: {worker.problem}. Run `fernsight doctor`."
        else:
            self._explanation.text = "Waiting for the worker."
        # pyglui's selectors raise on a value that they do not offer, so each change builds new controls.
        layout = status and [status[key] for key in ("profiles", "expected", "identify")]
        layout = [layout, status and bool(status["enrolment"]), self._deleting]
        if layout != self._layout:
            self._layout = layout
            # Text that changes comes last, or a new line in it would move a button from under the pointer.
            self._menu[:] = [*self._controls(status), ui.Separator(), self._notice, self._headline, self._explanation]

    def _controls(self, status: Optional[Message]) -> List[Any]:
        if status is None:
            return []
        names = dict(status["profiles"])
        if status["enrolment"]:
            return [
                ui.Info_Text("Keep the headset on, and work as usual. It saves by itself when it has enough."),
                ui.Button("Save now", lambda: self._send("finish")),
                ui.Button("Cancel", lambda: self._send("cancel")),
            ]
        if self._deleting in names:
            return [
                ui.Info_Text(f"Delete the profile of {names[self._deleting]}? This cannot be undone."),
                ui.Button("Keep it", lambda: self._ask_to_delete("")),
                ui.Button("Delete it", lambda: self._send("delete", who=self._deleting)),
            ]
        scene = ui.Switch(
            "scene",
            label="Label what is looked at (slow)",
            getter=lambda: (self._link.status or status)["scene"],
            setter=lambda on: self._link.worker.send({"kind": "scene", "on": bool(on)}),
        )
        profile_controls = self._profile_controls(status, names) if names else []
        return [*self._enrolment_controls(), *profile_controls, ui.Separator(), scene]

    def _enrolment_controls(self) -> List[Any]:
        return [
            ui.Info_Text("A profile is biometric data, and stays on this device. Ask before you record anyone."),
            ui.Text_Input("name", self, label="Name"),
            ui.Button("Enrol the owner", lambda: self._enrol("owner")),
            ui.Button("Record a colleague", lambda: self._enrol("colleague")),
        ]

    def _profile_controls(self, status: Message, names: Dict[str, str]) -> List[Any]:
        choices = {**names, _IDENTIFY: "Anyone enrolled (identify)"}
        expected = _IDENTIFY if status["identify"] else status["expected"]
        if expected not in choices:
            expected, choices = "", {"": "Nobody", **choices}
        if self.chosen not in names:
            self.chosen = next(iter(names))
        return [
            ui.Separator(),
            ui.Selector(
                "expected",
                label="Expected",
                selection=list(choices),
                labels=list(choices.values()),
                getter=lambda: expected,
                setter=self._expect,
            ),
            ui.Separator(),
            ui.Selector("chosen", self, label="Profile", selection=list(names), labels=list(names.values())),
            ui.Button("Add a wearing", lambda: self._send("enrol", who=self.chosen, role="wearing")),
            ui.Button("Delete...", lambda: self._ask_to_delete(self.chosen)),
        ]

    def _enrol(self, role: str) -> None:
        self._send("enrol", who=self.name[:1000], role=role)
        self.name = ""

    def _expect(self, who: str) -> None:
        if who:
            self._send("identify" if who == _IDENTIFY else "expect", who=who)

    def _ask_to_delete(self, who: str) -> None:
        self._deleting = who

    def _send(self, kind: str, **fields: str) -> None:
        self._link.worker.send({"kind": kind, **fields})
