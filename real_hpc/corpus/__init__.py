"""Procedures and tracks, and the text formats that hold them."""
