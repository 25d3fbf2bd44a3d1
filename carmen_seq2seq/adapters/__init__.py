"""The geolocator inside other tools: Carmen, pandas and Spark."""
