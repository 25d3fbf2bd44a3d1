"""Readers that add one source each to a gazetteer. They need the ``synthetic`` extra."""
