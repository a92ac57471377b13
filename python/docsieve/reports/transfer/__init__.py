"""A transfer study's figures and tables."""
