"""The only code that runs inside Pupil."""
