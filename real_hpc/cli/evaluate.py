import json
from pathlib import Path
from typing import Annotated

import typer

from real_hpc.cli._options import JsonOption


def evaluate(
    predictions: Annotated[Path, typer.Option(metavar="FILE", help="An action file.")],
    answers: Annotated[
        Path, typer.Option(metavar="FILE", help="An action file, Recipes' JSON, or JSON Lines.")
    ],
    sentence_gold: Annotated[
        Path | None, typer.Option(metavar="DIR", help="ProPara's sentence-level gold files.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score predictions with the official metrics of ProPara or Recipes."""
    from real_hpc.scoring.official import evaluate as score_files
    from real_hpc.scoring.printing import scores_as_text

    scores = score_files(predictions, answers, sentence_gold)
    print(json.dumps(scores, indent=2) if as_json else scores_as_text(scores))
