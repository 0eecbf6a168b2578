from django.dispatch import Signal

# Sent with `users`, inside the transaction that deactivates them, changes their role or takes them out of a group.
access_changed = Signal()
