"""`Hybrid`, the recommended learner, and its parts."""
