"""The look-up: known names, where they stand in a text, what they may mean, and the hints for the model."""
