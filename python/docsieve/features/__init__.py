"""Texts as numbers: tokens, document-feature matrices and vectors."""
