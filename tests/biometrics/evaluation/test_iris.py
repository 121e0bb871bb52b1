import pytest

from fernsight_biometrics import Eyes, InputError
from fernsight_biometrics.evaluation.iris import Wearing, evaluate_iris

from ...simulated_wearers import wearing


def evaluate(*wearings):
    return evaluate_iris([Wearing(*one) for one in wearings], lambda steps, _: steps)


def test_right_names_give_no_errors_and_wrong_ones_show():
    first, second, stranger = (wearing(person, seed)[1].between(0, 6) for person, seed in ((0, 0), (0, 1), (5, 1)))
    right = evaluate(("Ada", first), ("Ada", second), ("Bo", stranger)).summary.iloc[0]
    assert (right.protocol, right.owners, right.eer, right.longest_takeover_s) == ("other wearing", 1, 0, 0)
    assert (right.owner_verified, right.impostor_verified, right.impostor_rejected) == (1, 0, 1)
    wrong = evaluate(("Ada", first), ("Bo", second), ("Ada", stranger)).summary.iloc[0]
    assert wrong.eer > 0.3 and wrong.owner_rejected == 1 and wrong.impostor_verified > 0.3


def test_one_person_is_too_few():
    with pytest.raises(InputError, match="fewer than two people"):
        evaluate(("Ada", wearing(0, 0)[1]), ("Bo", Eyes.empty()))
