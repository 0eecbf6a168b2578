"""The checkpoint record, its JSON codec, and storage."""
