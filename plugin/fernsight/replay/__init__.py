"""A stand-in for Pupil on loopback, which serves a recording or a simulation."""
