"""Ready-made workflows: the templates, and the operator's Python workflows."""
