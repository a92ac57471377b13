"""Scores, splits and tests for comparing methods."""
