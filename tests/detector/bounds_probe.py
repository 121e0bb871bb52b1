"""Run by test_bounds.py in a process where numba checks every index."""

from itertools import count

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fernsight_detector import Detector, Ellipse
from fernsight_detector.features import random_features
from fernsight_detector.iris.reader import IrisReader
from fernsight_detector.iris.sampler import IrisSampler
from fernsight_detector.model import Model, StoredFerns

with pytest.raises(IndexError):
    numba.njit(lambda values: values[3])(np.zeros(3))

shipped, rng = Model.load(), np.random.default_rng(0)
wild = [network._replace(output=network.output * np.float32(1e4)) for network in shipped.networks]
voting = StoredFerns(random_features(rng, 30, 6).reshape(2, 15, 4), rng.integers(0, 99, (2, 2**15), np.int16), 6, 300.0)
models = [shipped, shipped._replace(networks=tuple(wild)), Model((voting, voting), (), shipped.calibration)]
detectors = [Detector(model) for model in models]
reader, sampler, clock = IrisReader(), IrisSampler(), count(0, 0.2)
outlines = st.builds(Ellipse, st.floats(-50, 250), st.floats(-50, 250), *[st.floats(1, 300)] * 3)
sides = st.integers(1, 200) | st.sampled_from([1, 2, 9000])
numbers = st.floats(-50, 250) | st.floats()


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(sides, st.integers(1, 200), st.booleans(), st.none() | st.builds(Ellipse, *[numbers] * 5), st.integers(1, 40))
def no_kernel_reads_outside_an_array(height, width, turned, near, blotch):
    blotches = np.random.default_rng(blotch).integers(0, 256, (height // blotch + 1, width // blotch + 1), np.uint8)
    image = blotches.repeat(blotch, 0).repeat(blotch, 1)[:height, :width]
    for detector in detectors:
        assert 0 <= detector.detect_near(image.T if turned else image, near).confidence <= 1


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(sides, st.integers(1, 200), outlines)
def no_iris_kernel_reads_outside_an_array(height, width, pupil):
    image = rng.integers(0, 256, (height, width), np.uint8)
    assert reader.read(image, pupil).strip.shape == (24, 128)
    sampler._has_moved(image, next(clock), pupil, pupil.major)


no_kernel_reads_outside_an_array()
no_iris_kernel_reads_outside_an_array()
