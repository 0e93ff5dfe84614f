"""Our own heads, which read the text once for each entity and couple the entities."""
