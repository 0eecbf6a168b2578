"""Figures about runs and reviews, the health of the workers, and controls for many runs at once."""
