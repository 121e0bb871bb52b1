import numpy as np
import pytest

from fernsight_biometrics import Eyes, InputError


def eyes(t, **changes):
    ones = np.ones(len(t))
    columns = {"eye": 0 * ones, "strip": np.ones((len(t), 24, 128)), "pupil": np.ones((len(t), 5)), "alive": ones}
    return Eyes(t=np.array(t), **columns | {"diameter": ones, "level": np.array(t), "blur": ones} | changes)


def test_samples_are_ordered_cut_and_shifted():
    joined = Eyes.join([eyes([1.0, 3.0]), Eyes.empty(), eyes([2.0], eye=[1])])
    assert (joined.level.tolist(), joined.eye.tolist()) == ([1, 2, 3], [0, 1, 0])
    assert joined.between(2, 3).shifted(10).t.tolist() == [12]
    assert len(joined.between(5, 9).shifted(1)) == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"strip": np.ones((1, 2, 3))}, "strip has the shape"),
        ({"diameter": [np.nan]}, "finite"),
        ({"eye": [2]}, "0, 1"),
    ],
)
def test_bad_samples_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        eyes([0.0], **changes)
