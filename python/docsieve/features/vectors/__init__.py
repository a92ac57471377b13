"""Word vectors and sentence vectors, and the models that make them."""
