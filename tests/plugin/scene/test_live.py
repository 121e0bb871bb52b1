import time
from pathlib import Path

import pytest

from fernsight.formats.fixations import Fixation
from fernsight.scene import SHARE_EVERY_S
from fernsight.scene.live import FRAME_WAIT_S, LiveScene
from fernsight.scene.messages import ModelChoice, WorldFrame
from fernsight_biometrics import Gaze
from fernsight_biometrics.gaze import SCENE_CLASSES

from .scenery import street

CAR = SCENE_CLASSES.index("car")
GAZE = Gaze([10.0], [0], [0])
ON_THE_CAR = Fixation(1, 10.0, 10.4, (0.5, 0.2))


class Stage:
    def __init__(self):
        self.asked, self.parts, self.now = 0, [], 0.0
        self.scene = LiveScene(self._ask, worker=str(Path(__file__).with_name("colour_worker.py")))

    def _ask(self):
        self.asked += 1

    def step(self, fixation=None):
        self.parts += self.scene.step([GAZE], fixation, self.now)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.scene.status()
            self.step()
            time.sleep(0.01)

    def show(self, timestamp):
        bgr = street(car=True)
        self.scene.see(WorldFrame(timestamp, bgr.shape, bgr.tobytes()), self.now)


@pytest.fixture
def stage():
    stage = Stage()
    yield stage
    stage.scene.follow(None)


def test_it_is_off_by_default(stage):
    stage.scene.follow(None)
    stage.step(ON_THE_CAR)
    assert (stage.asked, stage.parts, stage.scene.status()) == (0, [GAZE], "")


def test_one_look_for_each_fixation_and_one_every_few_seconds(stage, fernsight_home):
    stage.scene.follow(ModelChoice())
    stage.until(lambda: stage.asked == 1)
    stage.show(9.0)
    stage.until(lambda: stage.parts[-1].semantics)
    assert (stage.parts[-1].semantics.shares[CAR], stage.asked) == (0.5, 1)

    stage.step(ON_THE_CAR)
    stage.show(12.0)  # too late to tell
    stage.step(ON_THE_CAR)
    stage.step(Fixation(2, 10.5, 10.8, (0.5, 0.9)))  # while the last is still being looked at
    stage.show(10.5)
    stage.until(lambda: stage.scene.status() == "Last looked at: car.")
    semantics = Gaze.join(stage.parts).semantics
    assert (semantics.t.tolist(), semantics.label.tolist(), stage.asked) == ([10.2], [CAR], 3)

    for seconds in (SHARE_EVERY_S, FRAME_WAIT_S):
        stage.now += seconds
        stage.step()
    assert stage.asked == 5 and "no world camera" in stage.scene.status()
    assert not list(fernsight_home.rglob("*"))


def test_a_model_that_fails_leaves_the_gaze_alone_and_says_why(stage):
    stage.scene.follow(ModelChoice("broken"))
    stage.until(lambda: stage.scene.status() == "Cannot label the scene: no such model")
    stage.step(ON_THE_CAR)
    assert set(stage.parts) == {GAZE} and stage.asked == 0
