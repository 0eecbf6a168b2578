"""Notices by e-mail and outgoing webhook, sent from an outbox."""
