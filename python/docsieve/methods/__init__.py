"""The ways of finding relevant documents."""
