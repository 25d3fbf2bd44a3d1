"""Training pairs, from geotagged tweets or from gazetteers."""
