"""The process behind the fallback plugin: failed frames in and rescues out, and iris samples for identity."""

import gc

import msgspec
import numpy as np

from fernsight.errors import InputError, bad_input
from fernsight.formats.typed_messages import typed
from fernsight.pupils.iris_feed import IrisFeed
from fernsight.pupils.rescue.messages import Answer, Choices, Demand, FailedFrame, MenuState, Request, Sight
from fernsight.pupils.rescue.rule import Rescuer, require_outlines
from fernsight.pupils.rescue.settings import (
    FallbackSettings,
    adapted_models,
    load_fallback_settings,
    save_fallback_settings,
)
from fernsight.workers.channel import Channel
from fernsight_detector import Detector, Tracker
from fernsight_detector.iris.sampler import INTERVAL_S, load_kernels


def serve(channel: Channel) -> None:
    worker = DetectorWorker()
    gc.freeze()  # A full collection of numba's objects would take several frames' time.
    for message in channel:
        match typed(message, Request):
            case Choices() as choices:
                channel.send(worker.configure(choices))
            case FailedFrame() as frame:
                channel.send(worker.answer(frame))
            case Sight() as sight if demand := worker.see(sight):
                channel.send(demand)


class DetectorWorker:
    def __init__(self) -> None:
        self._settings = FallbackSettings()
        self._unsaved = ""
        self._loaded: tuple[str, int] | None = None
        self._shipped = Detector()
        self._rescuer = Rescuer(Tracker(self._shipped))
        self._shipped.detect(np.zeros((192, 192), np.uint8))  # so that the first real frame is not late
        load_kernels()
        self._feed: IrisFeed | None = None

    def see(self, sight: Sight) -> Demand | None:
        """Answers only where the shim must start or stop sending pixels."""
        self._feed = self._feed or IrisFeed(sight.bus, sight.eye, self._shipped)
        gray = None if sight.pixels is None else np.frombuffer(sight.pixels, np.uint8).reshape(sight.shape)
        self._feed.see(gray, sight.timestamp, sight.from_camera)
        is_wanted = self._feed.outbox.wants_samples
        return None if is_wanted == (gray is not None) else Demand(INTERVAL_S if is_wanted else None)

    def answer(self, request: FailedFrame) -> Answer:
        answer = self._rescuer.answer(request) if self._settings.rescuing else None
        return Answer(request.number, answer)

    def configure(self, request: Choices) -> MenuState:
        """Applies and stores the request's changes. What goes wrong is told, and never stops the rescues."""
        problems = []
        if not self._unsaved:
            try:
                self._settings = load_fallback_settings(request.eye)
            except bad_input(OSError) as error:
                problems.append(f"{error}.")
        chosen = {"rescuing": request.rescuing, "model": request.model}
        if changes := {name: value for name, value in chosen.items() if value is not msgspec.UNSET}:
            self._settings, self._unsaved = msgspec.structs.replace(self._settings, **changes), ""
            try:
                save_fallback_settings(request.eye, self._settings)
            except OSError as error:
                self._unsaved = f"The settings could not be saved: {error.strerror}."
        try:
            self._load_model(self._settings.model)
        except bad_input(OSError) as error:
            self._load_model("")
            problems.append(f"Using the shipped model: {error}.")
        problem = " ".join([*problems, self._unsaved]).strip()
        return MenuState(request, self._settings.rescuing, self._settings.model, list(adapted_models()), problem)

    def _load_model(self, name: str) -> None:
        path = adapted_models().get(name)
        if name and path is None:
            raise InputError(f"there is no model {name!r}")
        wanted = (name, path.stat().st_mtime_ns) if path else None
        if wanted != self._loaded:
            detector = Detector(path) if path else self._shipped
            require_outlines(detector)
            self._rescuer = Rescuer(Tracker(detector))
            self._loaded = wanted
