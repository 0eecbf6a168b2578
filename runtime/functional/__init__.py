"""Workflows written as plain async functions."""
