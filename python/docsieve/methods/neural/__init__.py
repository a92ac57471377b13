"""The learners that train a network in torch."""
