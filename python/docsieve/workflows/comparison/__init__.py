"""The comparison of retrieval methods on a labelled corpus."""
