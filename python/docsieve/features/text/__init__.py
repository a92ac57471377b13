"""From texts to tokens, counts and indexes."""
