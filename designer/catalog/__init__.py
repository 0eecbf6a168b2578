"""Workflows that come from outside the canvas: templates, and the operator's Python workflows."""
