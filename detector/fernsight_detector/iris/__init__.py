"""From a frame and its pupil to a normalised sample of the iris."""
