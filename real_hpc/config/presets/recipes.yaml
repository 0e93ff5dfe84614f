# The default for Recipes, with places that the text never names.
extends: propara
data: recipes
encoder:
  name: google/flan-t5-base
  layers: [8, 10, 12]
model:
  known_places: true
  temperature: 1.0
train:
  epochs: 6
