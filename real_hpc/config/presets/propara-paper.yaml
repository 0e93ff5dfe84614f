# REAL as printed. docs/model.md lists our reading wherever the paper is silent.
data: propara
encoder:
  name: google-bert/bert-base-uncased
model:
  transitions_from_counts: true
  initial_place: true
train:
  epochs: 20
