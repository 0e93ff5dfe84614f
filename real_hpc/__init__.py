"""Track entities through procedural text with REAL."""

__version__ = "0.1.0"
