corpus: recipes
task: recipes
shard_size: 128
