"""Fernsight's scorer: measures of eye movements, compared with a profile on a scale that other people set."""
