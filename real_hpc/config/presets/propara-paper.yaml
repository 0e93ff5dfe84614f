# REAL as printed. docs/model.md lists our reading wherever the paper is silent.
data: propara
encoder:
  name: google-bert/bert-base-uncased
model:
  self_loops: false
  dropout_before_graph: true
  identity_gain: 8
  transitions_from_counts: true
  initial_place: true
train:
  epochs: 8
