import pandas as pd

from fernsight_biometrics.evaluation import summary


def remarks(eer, verified):
    rows = [(summary.EER, *eer), (summary.OWNER_VERIFIED, verified, 0, 1)]
    return " ".join(summary.remarks(pd.DataFrame(rows, columns=["figure", "value", "low", "high"])))


def test_chance_and_never_deciding_are_remarked():
    assert "chance" in remarks((0.496, 0.4, 0.6), 0.5) and "hardly ever" in remarks((0.1, 0.05, 0.2), 0)
    assert not remarks((0.1, 0.05, 0.2), 0.5)
