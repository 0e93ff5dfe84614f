# Does the graph help? Five folds of train and dev, on cached features. Test is left alone.
base: propara
set:
  encoder.frozen: true
folds: 5
variants:
  with graph: {}
  without graph: {model.graph_for_location: false, model.graph_for_state: false}
