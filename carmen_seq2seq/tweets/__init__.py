"""The layouts of tweets and tables, and their geotags."""
