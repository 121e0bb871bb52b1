"""The iris scorer: patterns pooled over frames, and compared on a scale that they set themselves."""
