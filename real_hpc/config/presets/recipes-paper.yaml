# REAL as printed, on Recipes.
extends: propara-paper
data: recipes
model:
  keep_last_place: true
train:
  epochs: 10
