"""Each format cut into batches of tweets, and written back with their locations."""
