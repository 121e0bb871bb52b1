"""Gaze in, decisions out: who is wearing the eye tracker?"""

from .assessment import Assessment, assess
from .decisions import Event, Reason
from .gaze import Gaze, Semantics
from .population import Population
from .profile import Profile, enroll
from .verifier import Verifier

__all__ = [
    "Assessment",
    "Event",
    "Gaze",
    "Population",
    "Profile",
    "Reason",
    "Semantics",
    "Verifier",
    "assess",
    "enroll",
]
