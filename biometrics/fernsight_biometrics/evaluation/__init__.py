"""Measures a method on a set of people's recordings. Results are pandas tables."""
