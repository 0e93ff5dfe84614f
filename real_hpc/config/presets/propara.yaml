# The default for ProPara: the joint heads over a frozen encoder, whose features are cached once.
data: propara
encoder:
  name: google/flan-t5-large
  frozen: true
  layers: [12, 14, 16, 20, 22, 24]
model:
  design: joint
  decoding: minimum_risk
  temperature: 1.8
  width: 128
  heads: 4
  dropout: 0.2
  feature_dropout: 0.3
  location_weight: 0.5
  transitions_from_counts: true
train:
  epochs: 10
  batch_size: 8
  head_learning_rate: 2.0e-3
  weight_decay: 0.05
  max_gradient_norm: 1.0
  select: last
