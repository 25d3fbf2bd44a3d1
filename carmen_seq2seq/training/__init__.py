"""Training: one loop for fine-tuning, for the paper's method and for the shipped model's recipe."""
