"""Builds the gazetteer's files from their sources. Needs the ``synthetic`` extra."""
