"""The sets of callers that the tables of routes use."""

WHO = ["nobody", "viewer", "reviewer", "designer", "admin"]
ANYONE = set(WHO)
SIGNED_IN = ANYONE - {"nobody"}
OBSERVERS = {"viewer", "designer", "admin"}
REVIEWERS = {"reviewer", "designer", "admin"}
DESIGNERS = {"designer", "admin"}
ADMINS = {"admin"}
