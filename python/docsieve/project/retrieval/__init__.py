"""Finding documents: frozen retrievals, readers, queries, browsing and reasons."""
