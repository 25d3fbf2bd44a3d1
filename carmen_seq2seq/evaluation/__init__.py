"""Scores of the model and its baselines on labelled data, as the two papers define them."""
