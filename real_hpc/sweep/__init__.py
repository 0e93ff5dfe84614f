"""Many runs from one definition, driven by Ray Tune."""
