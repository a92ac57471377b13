"""Agreement, stopping, and sharing a batch among subjects."""
