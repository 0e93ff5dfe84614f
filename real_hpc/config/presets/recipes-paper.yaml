# REAL as printed, on Recipes.
extends: propara-paper
data: recipes
model:
  self_loops: true
  keep_last_place: true
train:
  epochs: 4
