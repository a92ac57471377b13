"""A project's figures, sentences and report."""
