"""Whole jobs, from a corpus to stored results."""
