"""How well the learners and their parts retrieve."""
