"""Readers and writers of other programs' files and messages."""
