"""What the live plugin would have said during a recording, for `fernsight verify` and `identify`."""
