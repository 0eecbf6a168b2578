"""The HTTP routes of reviews."""
