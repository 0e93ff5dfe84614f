"""Plain functions from a config and input files to output files, unaware of SLURM and Ray."""
