"""Trying a draft out: sample data from its runs, previews of expressions, and runs of one node."""
