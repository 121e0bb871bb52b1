from fernsight.shims.export_marks import mark_gaze_row, mark_pupil_row

ROW = {"norm_pos_x": 0.5, "diameter": 30.0, "diameter_3d": 4.0}


def test_healthy_and_measured_rows_keep_their_sizes():
    assert mark_pupil_row(ROW, {}) == {**ROW, "rescued": 0}
    assert mark_pupil_row(ROW, {"rescued": True, "diameter_measured": True}) == {**ROW, "rescued": 1}


def test_an_estimated_size_is_blank_and_the_position_stays():
    row = mark_pupil_row(ROW, {"rescued": True, "diameter_measured": False})
    assert {key: value for key, value in row.items() if value is not None} == {"norm_pos_x": 0.5, "rescued": 1}


def test_gaze_is_rescued_if_either_eye_was():
    bases = [None, [{}, {}], [{}, {"rescued": True}]]
    assert [mark_gaze_row({}, {"base_data": base})["rescued"] for base in bases] == [0, 0, 1]
