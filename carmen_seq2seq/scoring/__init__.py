"""Answers judged against the truth, for `evaluate` and for `stats --checked`."""
