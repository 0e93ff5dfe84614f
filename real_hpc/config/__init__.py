"""Typed settings: what to run (experiments) and where to run it (sites)."""
