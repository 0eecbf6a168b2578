"""Runs: their rows, the journal that makes them durable, leases, waits and live events."""
