"""The identity plugin's menu in the world window."""

from typing import Any, Dict, List, Optional

from pyglui import ui

from .framing import Message
from .identity_banner import headline
from .identity_link import IdentityLink

_IDENTIFY = "identify"
_STORED = (
    "A profile is biometric data, and stays on this device: the pattern of each iris, the pupil's path and three "
    "minutes of gaze, but no picture of the eye. Ask before you record anyone."
)
_GUIDANCE = {
    "iris": "Keep your head still and your eyes wide, and follow the + with your eyes. It saves by itself.",
    "gaze": "Keep the headset on, and work as usual. It saves by itself when it has enough.",
}


def _stage(status: Optional[Message]) -> Optional[str]:
    return status["enrolment"]["stage"] if status and status["enrolment"] else None


class IdentityMenu:
    """Its buttons write to the worker's pipe. None of them sends a notification, which anyone could forge."""

    def __init__(self, menu: Any, link: IdentityLink) -> None:
        self.name = ""
        self.chosen = ""
        self.with_iris = True
        self._menu, self._link = menu, link
        self._deleting = ""
        self._layout: Any = None
        self._headline, self._explanation, self._notice, self._adding = (ui.Info_Text("") for _ in range(4))

    def refresh(self) -> None:
        status, worker = self._link.status, self._link.worker
        self._headline.text = headline(status)
        self._notice.text = status["notice"] if status else ""
        if status:
            self._explanation.text = f"{status['explanation']} {status['scene_status']}"
        elif worker.problem:
            self._explanation.text = f"The worker is {worker.state}: {worker.problem}. Run `fernsight doctor`."
        else:
            self._explanation.text = "Waiting for the worker."
        if status and _stage(status) == "adding":
            adding = "Adding gaze to {name} while the iris matches: {usable_s:.0f} of {target_s:.0f} s."
            self._adding.text = adding.format(**status["enrolment"])
        # pyglui's selectors raise on a value that they do not offer, so each change builds new controls.
        layout = status and [status[key] for key in ("profiles", "without_iris", "expected", "identify")]
        is_recording = status and status["enrolment"] and status["enrolment"]["recording"]
        layout = [layout, _stage(status), is_recording, self._deleting, self.chosen]
        if layout != self._layout:
            self._layout = layout
            # Text that changes comes last, or a new line in it would move a button from under the pointer.
            self._menu[:] = [*self._controls(status), ui.Separator(), self._notice, self._headline, self._explanation]

    def _controls(self, status: Optional[Message]) -> List[Any]:
        if status is None:
            return []
        names = dict(status["profiles"])
        stage = _stage(status)
        save, cancel = (
            ui.Button("Save now", lambda: self._send("finish")),
            ui.Button("Cancel", lambda: self._send("cancel")),
        )
        if stage in _GUIDANCE:
            is_guided = stage == "iris" and status["enrolment"]["recording"]
            return [ui.Info_Text(_GUIDANCE[stage]), *([] if is_guided else [save]), cancel]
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
        adding = [ui.Separator(), self._adding, save, cancel] if stage else []
        return [*self._enrolment_controls(), *profile_controls, ui.Separator(), scene, *adding]

    def _enrolment_controls(self) -> List[Any]:
        return [
            ui.Info_Text(_STORED),
            ui.Switch("with_iris", self, label="Store the iris (recommended)"),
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
        lacks_iris = self.chosen in status["without_iris"]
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
            ui.Button("Add a wearing", lambda: self._add_wearing(self.with_iris and not lacks_iris)),
            ui.Button("Delete...", lambda: self._ask_to_delete(self.chosen)),
            *(self._iris_offer() if lacks_iris else []),
        ]

    def _iris_offer(self) -> List[Any]:
        return [
            ui.Info_Text("This profile has no iris. With it, they are known in seconds, on any day."),
            ui.Button("Add the iris", lambda: self._add_wearing(True)),
        ]

    def _add_wearing(self, with_iris: bool) -> None:
        self._send("enrol", who=self.chosen, role="wearing", with_iris=with_iris)

    def _enrol(self, role: str) -> None:
        self._send("enrol", who=self.name[:1000], role=role, with_iris=bool(self.with_iris))
        self.name = ""

    def _expect(self, who: str) -> None:
        if who:
            self._send("identify" if who == _IDENTIFY else "expect", who=who)

    def _ask_to_delete(self, who: str) -> None:
        self._deleting = who

    def _send(self, kind: str, **fields: Any) -> None:
        self._link.worker.send({"kind": kind, **fields})
