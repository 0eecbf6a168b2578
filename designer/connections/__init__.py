"""The way out: connections and their secrets, and the guarded clients that use them."""
