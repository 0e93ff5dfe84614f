# The whole path on the sample, in a few minutes: a search of two, then the winner on two seeds.
base: sample
set:
  encoder.frozen: true
  train.epochs: 6
search:
  grid:
    model.dropout: [0.1, 0.3]
seeds: 2
