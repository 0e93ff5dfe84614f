"""The official metrics. Nothing here imports torch."""
