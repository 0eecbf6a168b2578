"""What comes from outside the canvas: templates, the operator's Python workflows, and callbacks."""
