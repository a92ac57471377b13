"""How long and how fast `Bert` trains. Results read this without importing a learner."""

# Epochs, the learning rate, and the share of the steps in which that rises to its peak.
RECIPES = {"study": (20, 2e-5, 0.1), "conventional": (3, 2e-5, 0.06)}
