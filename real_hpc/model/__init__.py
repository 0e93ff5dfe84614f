"""REAL: equations 1 to 9, and decoding."""
