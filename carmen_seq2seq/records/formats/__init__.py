"""File formats: each module cuts one format into batches and writes them back with locations."""
