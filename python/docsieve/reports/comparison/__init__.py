"""A comparison's figures and tables."""
