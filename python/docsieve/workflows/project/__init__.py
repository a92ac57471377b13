"""Retrieval from an unlabelled corpus: label, freeze, audit, export."""
