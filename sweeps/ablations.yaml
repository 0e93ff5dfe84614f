# The paper's ablations on ProPara: one head, or both, reads the nodes from before the graph.
base: propara-paper
layout: paper
variants:
  REAL: {}
  -Location: {model.graph_for_location: false}
  -State: {model.graph_for_state: false}
  -Graph: {model.graph_for_location: false, model.graph_for_state: false}
seeds: 3
