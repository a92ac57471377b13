"""Correlated topic models and the rules built on them."""
