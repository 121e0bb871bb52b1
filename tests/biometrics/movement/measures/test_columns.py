from fernsight_biometrics.movement.measures import COLUMNS, NAMES


def test_each_measure_has_a_name_of_its_own_a_unit_and_a_source():
    assert len(set(NAMES)) == len(NAMES) == 137
    assert all(measure.unit and measure.source for columns in COLUMNS for measure in columns.measures)
