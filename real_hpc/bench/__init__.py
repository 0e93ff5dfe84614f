"""Each stage timed beside its floor: the library calls that it cannot avoid. See docs/speed.md."""
