"""The study folder and its SQLite file."""
