"""The names that a table's column of profile text goes by."""

TABLE_PROFILES = (
    "profile_location user_profile_location user_reported_location account_location "
    "location location_text raw_location"
)
"""The names that belong to no one tool's layout, with spaces between them."""
TEXT_COLUMNS = ("text", "author.location", "user_location", *TABLE_PROFILES.split(), "profile")
"""In a table of labels or of corrections."""
