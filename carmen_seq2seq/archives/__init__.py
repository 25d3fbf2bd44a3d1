"""Whole archives: adding locations to them, and measuring them."""
