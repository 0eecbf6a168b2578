"""Workflows: drafts, versions, and the way from a document to an engine graph."""
