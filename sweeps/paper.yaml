# Tables 1 to 5 of the paper: REAL and its three ablations, on both corpora.
base: propara-paper
layout: paper
variants:
  propara/REAL: {}
  propara/-Location: {model.graph_for_location: false}
  propara/-State: {model.graph_for_state: false}
  propara/-Graph: {model.graph_for_location: false, model.graph_for_state: false}
  recipes/REAL: {base: recipes-paper}
  recipes/-Location: {base: recipes-paper, model.graph_for_location: false}
  recipes/-State: {base: recipes-paper, model.graph_for_state: false}
  recipes/-Graph: {base: recipes-paper, model.graph_for_location: false, model.graph_for_state: false}
seeds: 3
