"""Places: the database, its labels and names, and look-ups by coordinates or Twitter Place."""
