"""A project: from an unlabelled corpus to a selection whose recall is known, and its findings."""
