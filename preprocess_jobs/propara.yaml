corpus: propara
shard_size: 128
