"""Labels fixations beside the live verifier. The model has a process of its own, and nothing here waits for it."""

import sys
from collections.abc import Callable
from dataclasses import replace
from math import inf

import msgspec
import numpy as np

from fernsight.formats.fixations import Fixation
from fernsight.formats.typed_messages import plain, typed
from fernsight.scene import NO_CLASS, SHARE_EVERY_S
from fernsight.scene.messages import ModelChoice, Problem, Seen, WorldFrame
from fernsight.shims.installation import Installation
from fernsight.shims.supervisor import Supervisor
from fernsight.storage.paths import home
from fernsight_biometrics.gaze import SCENE_CLASSES, Gaze, Semantics

WORKER = "fernsight.workers.scene"
FRAME_WAIT_S = 2.0
LOOK_WAIT_S = 60.0
LATEST_FRAME_S = 0.3  # after a fixation's end; by then the head may have turned


class LiveScene:
    """One look at a time: a fixation that begins while the model is busy goes unlabelled.

    Frames pass through memory only. Each `now` is monotonic time in seconds.
    """

    def __init__(self, ask_for_frame: Callable[[], None], worker: str = WORKER) -> None:
        self._ask_for_frame = ask_for_frame
        self._worker_name = worker
        self._worker: Supervisor | None = None
        self._forget()

    def _forget(self) -> None:
        self._fixation: Fixation | None = None  # of the look under way; None is a look for the shares
        self._awaiting_frame, self._frames_come = False, True
        self._busy_until = self._shares_due = -inf
        self._labelled: list[tuple[float, int]] = []
        self._shares, self._share_looks = np.zeros(len(SCENE_CLASSES)), 0
        self._problem = ""
        self._last_look = "Waiting for a fixation."

    def follow(self, choice: ModelChoice | None) -> None:
        """Starts or replaces the model's process or, with None, stops it."""
        wanted = None if choice is None else plain(choice)
        if self._worker is not None and self._worker.greeting != wanted:
            self._worker.close()
            self._worker = None
            self._forget()
        if self._worker is None and wanted:
            installation = Installation(sys.executable, str(home()))
            self._worker = Supervisor(self._worker_name, wanted, lambda: installation, LOOK_WAIT_S)

    def step(self, parts: list[Gaze], begun: Fixation | None, now: float) -> list[Gaze]:
        """Looks if a look is due, and returns the parts with the labels that have come in since the last."""
        if self._worker is None:
            return parts
        for answer in iter(self._worker.receive, None):
            self._take(typed(answer, Seen | Problem), now)
        if self._problem or not self._worker.ready:
            self._busy_until = -inf
        elif now >= self._busy_until:
            self._frames_come = self._frames_come and not self._awaiting_frame
            # The shares come first, or they would be sampled only where the eyes leave time for it.
            if now >= self._shares_due or (begun is not None and begun.norm_pos is not None):
                self._fixation = None if now >= self._shares_due else begun
                self._awaiting_frame, self._busy_until = True, now + FRAME_WAIT_S
                self._ask_for_frame()
        if not (parts and self._share_looks):
            return parts
        times, labels = np.reshape(self._labelled, (-1, 2)).T
        self._labelled = []
        return [*parts[:-1], replace(parts[-1], semantics=Semantics(times, labels, self._shares / self._share_looks))]

    def see(self, frame: WorldFrame, now: float) -> None:
        """Takes the shim's answer to `ask_for_frame`."""
        if self._worker is None or not self._awaiting_frame:
            return
        fixation = self._fixation
        self._awaiting_frame, self._frames_come, self._busy_until = False, True, -inf
        if fixation is not None and not fixation.start <= frame.timestamp <= fixation.end + LATEST_FRAME_S:
            return
        if self._worker.send(plain(msgspec.structs.replace(frame, norm_pos=fixation and fixation.norm_pos))):
            self._busy_until = now + LOOK_WAIT_S

    def status(self) -> str:
        """A line for the menu. What the wearer looks at is never put on the bus."""
        if self._worker is None:
            return ""
        if problem := self._problem or self._worker.problem:
            return f"Cannot label the scene: {problem}"
        if not self._worker.ready:
            return "Loading the scene model."
        return self._last_look if self._frames_come else "Cannot label the scene: there is no world camera."

    def _take(self, answer: Seen | Problem, now: float) -> None:
        self._busy_until = -inf
        if isinstance(answer, Problem):
            self._problem = answer.problem
        elif self._fixation is None:
            self._shares += answer.shares
            self._share_looks += 1
            self._shares_due = now + SHARE_EVERY_S  # from the answer, so that a slow model leaves time for fixations
        elif answer.label is None or answer.label == NO_CLASS:
            self._last_look = "Last looked at: nothing that the model knows."
        else:
            self._last_look = f"Last looked at: {SCENE_CLASSES[answer.label]}."
            middle = (self._fixation.start + self._fixation.end) / 2
            self._labelled = [*self._labelled[-100:], (middle, answer.label)]
