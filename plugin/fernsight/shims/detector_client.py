"""The eye plugin's side of the conversation with the detector worker."""

import sys
import time
from typing import Any, Callable, Optional

from .framing import Message
from .supervisor import CLOSED, MISSING, Supervisor

WORKER = "fernsight.workers.detector"

# Live, the camera holds one frame for us. So one wait may last a little over a frame and lose nothing, but
# in the long run waiting must leave most of the time to Pupil's own detectors.
_WAIT_FRAMES, _SHARE_OF_TIME, _WAITS_IN_A_ROW = 1.25, 1 / 3, 3
_SHORTEST_FRAME_S, _LONGEST_FRAME_S = 1 / 250, 1 / 60
_MAX_STARTS_FOR_A_FRAME = 2
_POLL_S = 0.05
_COARSEST_TICK_S = 0.016  # Windows may round a wait to a tick of its timer, up or down.


class DetectorClient:
    """`patient` is for post-hoc detection, where a frame may take any time but none may be skipped."""

    def __init__(self, eye_id: int, patient: bool, start: Callable[..., Supervisor] = Supervisor) -> None:
        self.settings: Message = {"rescuing": True, "model": "", "models": [], "problem": ""}
        self.unanswered = 0
        """Failed frames on which the worker had no say."""
        self.iris_every_s: Optional[float] = None
        """How often identity wants a frame, if at all."""
        self._patient = patient
        self._chosen: Message = {"kind": "settings", "eye": eye_id}
        self._unsent_choice = False
        self._number = 0
        self._overdue_at_start: Optional[int] = None
        self._time_to_spend_s = 1.0
        self._given_up = False
        self._last_timestamp = 0.0
        self.supervisor = start(WORKER, greeting=self._chosen)
        if sys.platform == "win32" and not patient:
            import ctypes

            ctypes.windll.winmm.timeBeginPeriod(1)  # Ticks of 1 ms, until the eye process ends.

    def choose(self, **changes: Any) -> None:
        """Changes settings at once, and has the worker store them as soon as it can."""
        self.settings.update(changes)
        self._chosen = self.supervisor.greeting = {**self._chosen, **changes}
        self._unsent_choice = True

    def refresh(self) -> None:
        """Has the worker look again at the settings and at which models there are."""
        self._unsent_choice = True

    def keep_up(self) -> None:
        """Once a frame: passes on choices, and takes in a message that came while nobody waited."""
        if self._unsent_choice and self.supervisor.send(self._chosen):
            self._unsent_choice = False
        message = self.supervisor.receive()
        if message is not None:
            self._take(message)

    def ask(self, request: Message) -> Optional[Message]:
        self._number += 1
        request["number"] = self._number
        reply = self._ask_patiently(request) if self._patient else self._ask_in_time(request)
        if reply is None:
            self.unanswered += 1
            return None
        return reply["answer"]

    def _ask_in_time(self, request: Message) -> Optional[Message]:
        now, asked = request["timestamp"], self._last_timestamp
        frame_s = now - (request["healthy"]["timestamp"] if "healthy" in request else asked)
        wait_s = _WAIT_FRAMES * min(max(_SHORTEST_FRAME_S, frame_s), _LONGEST_FRAME_S)
        earned_s = _SHARE_OF_TIME * max(_SHORTEST_FRAME_S, now - asked)
        self._time_to_spend_s = min(self._time_to_spend_s + earned_s, _WAITS_IN_A_ROW * wait_s)
        self._last_timestamp = now
        is_overdue = self._overdue_at_start == self.supervisor.starts
        if is_overdue or self._time_to_spend_s < wait_s or not self.supervisor.send(request):
            return None
        began = time.perf_counter()
        reply = self._await(wait_s)
        if reply is None:
            self._overdue_at_start = self.supervisor.starts  # Nothing more is sent until it answers.
        self._time_to_spend_s -= min(time.perf_counter() - began, wait_s + _COARSEST_TICK_S * (reply is None))
        return reply

    def _ask_patiently(self, request: Message) -> Optional[Message]:
        supervisor = self.supervisor
        if self._given_up and not supervisor.ready:
            return None
        last_start, sent_to = supervisor.starts + _MAX_STARTS_FOR_A_FRAME, None
        while supervisor.state not in (MISSING, CLOSED) and supervisor.starts <= last_start:
            start = supervisor.starts
            if sent_to != start and supervisor.send(request):
                sent_to = start
            reply = self._await(_POLL_S)
            if reply is not None:
                self._given_up = False
                return reply
        self._given_up = True
        return None

    def _await(self, timeout_s: float) -> Optional[Message]:
        deadline = time.perf_counter() + timeout_s
        while True:
            left_s = deadline - time.perf_counter()
            message = self.supervisor.receive(left_s)
            if message is None:
                if left_s <= 0:  # An empty wait alone proves nothing, as it may have ended early.
                    return None
            elif message.get("number") == self._number:
                return message
            else:
                self._take(message)

    def _take(self, message: Message) -> None:
        if message["kind"] == "demand":
            self.iris_every_s = message["every_s"]
        elif message["kind"] != "settings":
            self._overdue_at_start = None  # A late answer, for a frame that is long gone.
        elif message["after"] == self._chosen:
            self.settings = message
            self._chosen = self.supervisor.greeting = {"kind": "settings", "eye": self._chosen["eye"]}
