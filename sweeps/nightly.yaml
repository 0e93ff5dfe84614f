# What `real-hpc nightly` runs. Three seeds give the spread that a fall is measured against.
base: propara-paper
set:
  score_test: false  # Watching test every night would make it a second dev set.
seeds: 3
