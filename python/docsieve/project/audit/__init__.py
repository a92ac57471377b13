"""The audit of a project: drawing it, checking its answers, and what it shows."""
