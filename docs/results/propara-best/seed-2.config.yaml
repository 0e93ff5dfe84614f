data:
  corpus: propara
  train: null
  dev: null
  test: null
  task: propara
  shard_size: 128
  annotator:
    tagger: spacy
    frames: dependency
    coreference: rules
    spacy_model: en_core_web_sm
    flair_model: null
    frames_model: null
    coreference_model: null
encoder:
  name: google/flan-t5-large
  revision: null
  frozen: true
  layers:
  - 12
  - 14
  - 16
  - 20
  - 22
  - 24
  window: 512
  adapter_rank: 0
model:
  design: joint
  members: 5
  decoding: minimum_risk
  temperature: 1.8
  width: 128
  heads: 4
  dropout: 0.3
  location_weight: 0.5
  self_loops: true
  unmatched_places: unknown
  graph_for_state: true
  graph_for_location: true
  residual: false
  sentence_input: false
  transitions_from_counts: true
  location_product: false
  initial_place: false
  feature_dropout: 0.4
  known_places: false
train:
  seed: 2
  epochs: 14
  batch_size: 8
  learning_rate: 3.0e-05
  head_learning_rate: 0.002
  warmup: 0.05
  weight_decay: 0.05
  max_gradient_norm: 1.0
  encoder_dropout: true
  select: last
  start_from: null
  precision: auto
  device: auto
  zero_stage: 0
  deepspeed: {}
  checkpoint_seconds: 180.0
  keep_model: true
fold: null
score_test: true
