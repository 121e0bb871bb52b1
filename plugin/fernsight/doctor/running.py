"""Checks of a running Capture or Service: its eyes, its gaze and our events."""

import math
from collections.abc import Iterator
from contextlib import closing

from fernsight.doctor.findings import Finding
from fernsight.doctor.intensity import check_intensity_range, decode_frame
from fernsight.doctor.observation import Observation
from fernsight.errors import InputError
from fernsight.identity.events.signing import EventChecker, public_key
from fernsight.identity.live.heartbeat import Verdict
from fernsight.shims.fallback import FAILED_CONFIDENCE
from fernsight.shims.supervisor import READY, STARTING

LISTEN_S = 2.5
START_WITHIN_S = 20
MOSTLY_TRACKED = 0.85  # blinks take the rest
PROPERTIES = "notify.pupil_detector.properties"


def check_pupil(port: int, start_identity: bool) -> Iterator[Finding]:
    try:
        with closing(Observation(port)) as pupil:
            yield Finding("ok", f"Pupil {pupil.version} answers on port {port}.")
            pupil.listen(0.3)  # until the subscriptions hold
            pupil.notify("pupil_detector.broadcast_properties")
            pupil.listen(LISTEN_S)
            if start_identity and not pupil.frames("identity."):
                pupil.notify("start_plugin", name="Fernsight_Identity")
                for _ in range(START_WITHIN_S):
                    if not pupil.frames("identity."):
                        pupil.listen(1.0)
            yield from _check_eyes(pupil)
            if not pupil.frames("gaze."):
                yield Finding("note", "There is no gaze yet.", "Calibrate.")
            yield _check_events(pupil)
    except TimeoutError:
        mend = "Start Capture or Service, or give its --port, to have it checked too."
        yield Finding("FAULT" if start_identity else "note", f"No Pupil answers on port {port}.", mend)


def _check_eyes(pupil: Observation) -> Iterator[Finding]:
    eyes = {eye: data for eye in (0, 1) if (data := pupil.data(f"pupil.{eye}.2d", confidence=float))}
    if not eyes:
        mend = "Plug the headset in, and switch on the eyes and pupil detection in General Settings."
        yield Finding("FAULT", "No eye sends pupil data.", mend)
    for eye, data in eyes.items():
        rescued = sum(bool(datum.get("rescued")) for datum in data) / len(data)
        stock = sum(datum["confidence"] > FAILED_CONFIDENCE for datum in data) / len(data) - rescued
        shares = f"Eye {eye}: Pupil's detector tracks {stock:.0%} of frames, and the fallback {rescued:.0%}."
        if stock + rescued < MOSTLY_TRACKED:
            yield Finding("note", shares, "Wear the headset, and aim the camera until it sees the whole pupil.")
        else:
            yield Finding("ok", shares)
        yield from _check_fallback(pupil, eye)
        properties = pupil.data(f"{PROPERTIES}.{eye}.Detector2DPlugin", values=dict)
        if stock < MOSTLY_TRACKED and properties:
            frames = [gray for frame in _eye_frames(pupil, eye) if (gray := decode_frame(frame)) is not None]
            yield check_intensity_range(eye, frames, properties[-1]["values"])


def _check_fallback(pupil: Observation, eye: int) -> Iterator[Finding]:
    answers = pupil.data(f"{PROPERTIES}.{eye}.Fernsight_Fallback", values=dict)
    if not answers:
        mend = "Restart Pupil. If it runs from a checkout, install with `--pupil-source DIR`."
        yield Finding("FAULT", f"Eye {eye} has not loaded the fallback.", mend)
    elif (worker := answers[-1]["values"].get("worker")) != READY:
        mend = 'Its menu in the eye window, "Fernsight Fallback", says why.'
        yield Finding("note" if worker == STARTING else "FAULT", f"Eye {eye}: the fallback's worker is {worker}.", mend)
    elif not answers[-1]["values"].get("rescuing"):
        yield Finding("note", f"Eye {eye}: the fallback is off.", "Switch it on in the eye window's menu.")


def _eye_frames(pupil: Observation, eye: int) -> list[dict]:
    if not pupil.frames("frame.eye."):
        # A source that has no JPEG to give publishes nothing in the default format, so nobody is disturbed.
        pupil.notify("frame_publishing.started", format="gray")
        try:
            pupil.listen(LISTEN_S)
        finally:
            pupil.notify("frame_publishing.started", format="jpeg")
    return pupil.data(f"frame.eye.{eye}")


def _check_events(pupil: Observation) -> Finding:
    messages = [frames[0] for frames in pupil.frames("identity.")]
    if not messages:
        mend = 'Switch on "Fernsight Identity" in the Plugin Manager, or run `fernsight doctor --start`.'
        return Finding("note", "No identity events are published.", mend)
    try:
        events = [EventChecker(public_key(), math.inf).check(message, 0.0) for message in messages]
    except InputError as error:
        mend = "Install again as this user. If it persists, another client is forging events: see the firewall rule."
        return Finding("FAULT", f"An identity event was refused: {error}.", mend)
    last = max(events, key=lambda event: event.issued)
    explanation = Verdict(last.state, last.reason).explanation
    return Finding("ok", f"Identity events arrive, signed. The state is {last.state}. {explanation}")
