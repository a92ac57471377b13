"""What leaves a project: the export and the replication archive."""
