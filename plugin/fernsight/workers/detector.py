"""The process behind the fallback plugin: failed frames in, rescues out."""

import gc

import msgspec

from fernsight.pupils.rescue import Rescuer, require_outlines, warm_up
from fernsight.pupils.settings import (
    FallbackSettings,
    adapted_models,
    load_fallback_settings,
    save_fallback_settings,
)
from fernsight.shims.framing import Message
from fernsight.workers.channel import Channel
from fernsight_detector import Detector, Tracker


def serve(channel: Channel) -> None:
    worker = DetectorWorker()
    gc.freeze()  # A full collection of numba's objects would take several frames' time.
    for message in channel:
        channel.send(worker.configure(message) if message["kind"] == "settings" else worker.answer(message))


class DetectorWorker:
    def __init__(self) -> None:
        self._settings = FallbackSettings()
        self._unsaved = ""
        self._loaded: tuple[str, int] | None = None
        self._shipped = Detector()
        self._rescuer = Rescuer(Tracker(self._shipped))
        warm_up(self._shipped)

    def answer(self, request: Message) -> Message:
        answer = self._rescuer.answer(request) if self._settings.rescuing else None
        return {"kind": "answer", "number": request["number"], "answer": answer}

    def configure(self, request: Message) -> Message:
        """Applies and stores the request's changes. What goes wrong is told, and never stops the rescues."""
        problems = []
        if not self._unsaved:
            try:
                self._settings = load_fallback_settings(request["eye"])
            except (ValueError, OSError) as error:
                problems.append(f"{error}.")
        if changes := {name: request[name] for name in ("rescuing", "model") if name in request}:
            self._settings, self._unsaved = msgspec.structs.replace(self._settings, **changes), ""
            try:
                save_fallback_settings(request["eye"], self._settings)
            except OSError as error:
                self._unsaved = f"The settings could not be saved: {error.strerror}."
        try:
            self._load_model(self._settings.model)
        except (ValueError, OSError) as error:
            self._load_model("")
            problems.append(f"Using the shipped model: {error}.")
        return {
            "kind": "settings",
            "after": request,
            "rescuing": self._settings.rescuing,
            "model": self._settings.model,
            "models": list(adapted_models()),
            "problem": " ".join([*problems, self._unsaved]).strip(),
        }

    def _load_model(self, name: str) -> None:
        path = adapted_models().get(name)
        if name and path is None:
            raise ValueError(f"there is no model {name!r}")
        wanted = (name, path.stat().st_mtime_ns) if path else None
        if wanted != self._loaded:
            detector = Detector(path) if path else self._shipped
            require_outlines(detector)
            self._rescuer = Rescuer(Tracker(detector))
            self._loaded = wanted
