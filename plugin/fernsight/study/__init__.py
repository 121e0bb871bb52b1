"""Studies of many people's gaze: the report of `fernsight evaluate biometrics`, and the shipped population."""
