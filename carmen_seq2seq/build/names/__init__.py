"""Readers that add one source each to a registry. They need the ``synthetic`` extra."""
