"""`fernsight detect` and `adapt`."""
