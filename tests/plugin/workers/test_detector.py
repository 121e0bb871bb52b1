import errno
import shutil
from contextlib import closing

import pytest

from fernsight.formats.iris_channel import IrisInbox
from fernsight.formats.typed_messages import plain
from fernsight.pupils.rescue.messages import Choices, Demand, Sight
from fernsight.storage.paths import models_folder
from fernsight.workers import detector
from fernsight.workers.detector import DetectorWorker
from fernsight_detector.iris import dilation, liveness, rays, reader, ring_network, rubber_sheet
from fernsight_detector.model import SHIPPED_MODEL, Model

from ...simulated_wearers import frames


def configure(worker, eye=0, **changes):
    return plain(worker.configure(Choices(eye, **changes)))


@pytest.fixture
def loaded(monkeypatch):
    """The model files that workers load, with a model called `ann` on offer."""
    models_folder().mkdir(parents=True)
    shutil.copy(SHIPPED_MODEL, models_folder() / "ann.ferns")
    paths, real = [], detector.Detector
    monkeypatch.setattr(detector, "Detector", lambda path=None: (paths.append(path), real(path))[1])
    return paths


def test_each_eyes_choices_survive_a_restart(loaded):
    assert configure(DetectorWorker(), model="ann", rescuing=False)["models"] == ["ann"]
    loaded.clear()
    again, other = configure(DetectorWorker()), configure(DetectorWorker(), eye=1)
    assert (again["model"], again["rescuing"], again["problem"]) == ("ann", False, "")
    assert (other["model"], other["rescuing"]) == ("", True)
    assert loaded.count(models_folder() / "ann.ferns") == 1


def test_only_models_in_the_folder_can_be_chosen(loaded):
    reply = configure(DetectorWorker(), model="../models/ann")
    assert "shipped model: there is no model" in reply["problem"]
    assert loaded == [None]


def test_a_cut_model_and_damaged_settings_are_told_and_do_not_stop_the_worker(loaded, fernsight_home):
    (models_folder() / "cut.ferns").write_bytes(SHIPPED_MODEL.read_bytes()[:1000])
    (fernsight_home / "fallback-eye0.json").write_text("{")
    worker = DetectorWorker()
    assert "damaged" in configure(worker)["problem"]
    assert "Using the shipped model" in configure(worker, model="cut")["problem"]
    assert configure(worker, model="")["problem"] == ""


def test_a_model_without_outlines_is_refused(loaded):
    (models_folder() / "paper.ferns").write_bytes(Model.load()._replace(networks=()).to_bytes())
    assert "cannot rescue" in configure(DetectorWorker(), model="paper")["problem"]


def test_on_a_full_disk_a_choice_holds_until_the_restart(monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(detector, "save_fallback_settings", full)
    worker = DetectorWorker()
    configure(worker, rescuing=False)
    reply = configure(worker)
    assert reply["rescuing"] is False
    assert "could not be saved: No space" in reply["problem"]


def test_pixels_are_asked_for_only_while_identity_wants_them_and_wait_for_no_compiler():
    def compiled():
        members = [
            member
            for module in (dilation, liveness, rays, reader, ring_network, rubber_sheet)
            for member in vars(module).values()
        ]
        return sum(len(member.signatures) for member in members if hasattr(member, "py_func"))

    def sight(timestamp, gray):
        return Sight("bus", 1, timestamp, True, gray.tobytes(), gray.shape)

    clip = frames(0, 1)[:30]
    assert DetectorWorker().see(sight(*clip[0])) == Demand(None)
    worker, before = DetectorWorker(), compiled()
    with closing(IrisInbox("bus")) as inbox:
        inbox.invite(wants_samples=True)
        assert worker.see(Sight("bus", 1, 0.0, True)).every_s > 0
        assert [worker.see(sight(timestamp, gray.repeat(2, 0).repeat(2, 1))) for timestamp, gray in clip] == [None] * 30
        sightings = list(inbox.receive())
    assert [sighting.was_read for sighting in sightings] == [False] + [True] * 30
    assert any(sighting.sample and sighting.sample.alive for sighting in sightings) and compiled() == before
