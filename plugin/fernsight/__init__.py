"""All that knows Pupil, ZeroMQ, vendors' files or the terminal."""
