"""The way out: the one guarded HTTP client."""
