import numpy as np
import pytest

from fernsight_detector.iris.ring_network import RingNetwork, run
from fernsight_detector.training.iris_recipe import train_iris_model
from fernsight_detector.training.ring_descent import gradients, untrained_ring


def test_training_runs_the_network_that_detection_runs_and_its_gradients_are_true():
    rng = np.random.default_rng(0)
    network, channels = untrained_ring(5, 2, rng), rng.normal(size=(1, 32, 5)).astype(np.float32)

    def slope(outputs):
        np.testing.assert_allclose(outputs[0], run(network, channels[0]), atol=1e-4)
        return np.ones_like(outputs)

    for number, gradient in enumerate(gradients(network, channels, slope)):
        step = (1e-3 * gradient / np.linalg.norm(gradient)).astype(np.float32)
        moved = [
            [own + way * step * (n == number) if n == number else own for n, own in enumerate(network)]
            for way in (1, -1)
        ]
        up, down = (run(RingNetwork(*weights), channels[0]).sum() for weights in moved)
        assert up - down == pytest.approx(2 * np.sum(step * gradient), rel=0.05)


def test_the_same_seed_gives_the_same_model():
    assert train_iris_model(12, seed=3).to_bytes() == train_iris_model(12, seed=3).to_bytes()
