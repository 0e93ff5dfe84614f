"""The entity-action-location graph of section 3.1, and the annotators behind it."""
