# What each choice in `propara` is worth. `real-hpc gather graph-cv changes-cv` pairs them with it.
base: propara
folds: 5
variants:
  propara-best: {base: propara-best}
  temperature 1: {model.temperature: 1}
  pipeline decoding: {model.decoding: pipeline}
  base-size encoder: {encoder.name: google/flan-t5-base, encoder.layers: [6, 7, 8, 10, 11, 12]}
  paper heads with five changes:
    model.design: paper
    model.feature_dropout: 0
    model.residual: true
    model.sentence_input: true
    model.location_product: true
    model.initial_place: true
