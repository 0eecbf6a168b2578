from django.dispatch import Signal

# Sent with `user`, inside the transaction that deactivates them or changes their role or groups.
access_changed = Signal()
