"""Language models as readers."""
