# The paper's grid in nine trials, then the winner on five seeds. The paper does not say which
# nine it ran. These form an orthogonal array: any two settings meet in each pair of values once.
base: propara-paper
search:
  list:
    - {train.learning_rate: 2.5e-5, model.location_weight: 0.2, model.dropout: 0.5}
    - {train.learning_rate: 2.5e-5, model.location_weight: 0.3, model.dropout: 0.3}
    - {train.learning_rate: 2.5e-5, model.location_weight: 0.4, model.dropout: 0.4}
    - {train.learning_rate: 3.0e-5, model.location_weight: 0.2, model.dropout: 0.3}
    - {train.learning_rate: 3.0e-5, model.location_weight: 0.3, model.dropout: 0.4}
    - {train.learning_rate: 3.0e-5, model.location_weight: 0.4, model.dropout: 0.5}
    - {train.learning_rate: 3.5e-5, model.location_weight: 0.2, model.dropout: 0.4}
    - {train.learning_rate: 3.5e-5, model.location_weight: 0.3, model.dropout: 0.5}
    - {train.learning_rate: 3.5e-5, model.location_weight: 0.4, model.dropout: 0.3}
seeds: 5
