# The paper's settings on five seeds.
base: propara-paper
seeds: 5
