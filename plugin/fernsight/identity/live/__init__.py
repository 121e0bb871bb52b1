"""What the identity worker does with a running Pupil: listening, judging, enrolling."""
