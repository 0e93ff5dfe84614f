"""Where files live, and how they are published, fingerprinted and locked."""
