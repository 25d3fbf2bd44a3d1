"""The gazetteer, its labels and codes, points and boundaries."""
