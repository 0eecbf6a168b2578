"""Figures about runs and reviews. Tests of drafts are not counted."""
