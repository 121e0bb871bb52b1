"""Gaze in, decisions out: who is wearing the eye tracker?"""

from .assessment import Assessment, assess
from .decision.states import Event, Reason
from .errors import InputError
from .eyes import Eyes
from .gaze import Gaze, Semantics
from .movement.population import Population
from .profile import Profile, enroll
from .verifier import Verifier

__all__ = [
    "Assessment",
    "Event",
    "Eyes",
    "Gaze",
    "InputError",
    "Population",
    "Profile",
    "Reason",
    "Semantics",
    "Verifier",
    "assess",
    "enroll",
]
