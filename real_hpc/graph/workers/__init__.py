"""flair and AllenNLP as annotators. Each needs older libraries than ours, so it runs apart."""
