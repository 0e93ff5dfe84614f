# The default for ProPara.
extends: propara-paper
model:
  residual: true
  sentence_input: true
  location_product: true
train:
  epochs: 10
