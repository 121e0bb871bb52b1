"""Recipes that turn labelled images into a model."""
