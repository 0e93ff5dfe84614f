# Sixty model-labelled procedures and a small encoder: the whole path in a minute or two.
extends: propara-paper
data: sample
encoder:
  name: sentence-transformers/all-MiniLM-L6-v2
model:
  width: 128
  dropout: 0.2
  self_loops: true
  dropout_before_graph: false
  identity_gain: 0
  residual: true
  sentence_input: true
  location_product: true
train:
  epochs: 20
  learning_rate: 1.0e-4
  head_learning_rate: 3.0e-3
