"""The DeepSpeed loop, its ranks and its checkpoints."""
