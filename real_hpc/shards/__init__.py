"""The HDF5 files that hold graphs and cached encoder features."""
