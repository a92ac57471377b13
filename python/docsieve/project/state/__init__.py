"""What an open project holds: documents, subjects, settings, codebooks and labels."""
