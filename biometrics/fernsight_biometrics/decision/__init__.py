"""From a stream of scores to a state: its seconds, what cannot be evidence, and trust."""
