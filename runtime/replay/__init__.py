"""Run a function again from its top without repeating its finished calls or answered questions."""
