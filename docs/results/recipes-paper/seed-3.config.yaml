data:
  corpus: recipes
  train: null
  dev: null
  test: null
  task: recipes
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
  name: google-bert/bert-base-uncased
  revision: null
  frozen: false
  layers:
  - -1
  window: 512
  adapter_rank: 0
model:
  design: paper
  members: 1
  decoding: pipeline
  temperature: 1.0
  width: 256
  heads: 3
  dropout: 0.4
  location_weight: 0.3
  self_loops: true
  dropout_before_graph: true
  identity_gain: 8.0
  keep_last_place: true
  unmatched_places: unknown
  graph_for_state: true
  graph_for_location: true
  residual: false
  sentence_input: false
  transitions_from_counts: true
  location_product: false
  initial_place: true
  feature_dropout: 0.0
  known_places: false
train:
  seed: 3
  epochs: 4
  batch_size: 4
  learning_rate: 3.0e-05
  head_learning_rate: 0.001
  warmup: 0.05
  weight_decay: 0.0
  max_gradient_norm: 0.0
  encoder_dropout: true
  select: best
  start_from: null
  precision: auto
  device: auto
  zero_stage: 0
  deepspeed: {}
  checkpoint_seconds: 180.0
  keep_model: true
fold: null
score_test: true
