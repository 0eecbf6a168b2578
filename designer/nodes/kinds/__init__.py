"""One module for each kind of node."""
