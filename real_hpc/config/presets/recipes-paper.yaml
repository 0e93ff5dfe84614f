# REAL as printed, on Recipes.
extends: propara-paper
data: recipes
train:
  epochs: 5
