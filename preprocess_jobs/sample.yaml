corpus: sample
shard_size: 16
