"""Bytes, compression, formats and atomic output. Nothing here knows about tweets or places."""
