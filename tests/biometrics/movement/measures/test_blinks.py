import numpy as np
from pytest import approx

from fernsight_biometrics.movement.measures import blinks

from .signals import T, tables


def test_length_shift_and_drag():
    closing, opening = (1 - 4j) * np.clip(T, 1.5, 2), (-2 + 3j) * np.clip(T, 2.2, 2.7)
    position = np.where((T > 2) & (T < 2.2), np.nan, closing + opening + (-1 + 0.5j) * (T > 2))
    (row,) = tables(position).blinks

    def named(name):
        return row[blinks.COLUMNS[name]]

    assert np.exp(named("duration")) == approx(0.2, abs=0.005)
    assert (np.exp(named("shift x")) - 0.2, np.sinh(named("shift y"))) == approx((1, 0.5), abs=0.02)
    assert np.sinh([named("closing x"), named("closing y")]) / 3 == approx([0.05, -0.2], rel=0.06)
    assert np.sinh([named("opening x"), named("opening y")]) / 3 == approx([-0.16, 0.24], rel=0.06)
