"""A procedure's graph drawn over its sentences, as in the paper's Figure 2."""
