"""Tracking entities in a user's own text: reading it, proposing entities, and writing tracks."""
