"""Images in, pupils out: a detector of circular binary features and ferns, after Fuhl et al. 2018."""

from fernsight_detector.detector import Detector
from fernsight_detector.errors import InputError
from fernsight_detector.pupil import Ellipse, Pupil
from fernsight_detector.tracker import Tracker

__all__ = ["Detector", "Ellipse", "InputError", "Pupil", "Tracker"]
