# All 27 points of the paper's grid on dev, then the winner on five seeds.
base: propara-paper
search:
  grid:
    train.learning_rate: [2.5e-5, 3.0e-5, 3.5e-5]
    model.location_weight: [0.2, 0.3, 0.4]
    model.dropout: [0.3, 0.4, 0.5]
seeds: 5
