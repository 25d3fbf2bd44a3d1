"""Geolocate free-text profile locations offline, alone or as a plugin for Carmen."""

__version__ = "0.1.0"
