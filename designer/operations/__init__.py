"""Looking after an installation: its keys, its proxy, backups and retention."""
