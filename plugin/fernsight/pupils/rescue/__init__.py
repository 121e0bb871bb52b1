"""The live rule: which of the fern detector's answers stand in for Pupil's own, and how."""
