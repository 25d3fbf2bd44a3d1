"""Makes the data files of the package from open sources and word lists."""
