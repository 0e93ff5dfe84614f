# The best in cross-validation: an ensemble over one encoder pass, trained longer with more dropout.
extends: propara
model:
  members: 5
  dropout: 0.3
  feature_dropout: 0.4
train:
  epochs: 14
