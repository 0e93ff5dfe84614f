# ProPara through the tools that the paper cites. See docs/annotators.md.
corpus: propara
shard_size: 128
annotator:
  tagger: flair
  flair_model: flair/pos-english
  frames: allennlp
  frames_model: structured-prediction-srl-bert.2020.12.15
  coreference: allennlp
  coreference_model: coref-spanbert-large-2021.03.10
