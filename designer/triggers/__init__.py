"""The ways to start a run: webhooks, schedules, forms and batches."""
