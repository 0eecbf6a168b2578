"""What sets runs going from outside: webhooks, schedules, forms, batches, and callbacks to waiting runs."""
