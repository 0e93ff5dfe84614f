"""Stage ProPara or Recipes, from GitHub or from a local copy."""

import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from rich.console import Console
from rich.progress import track

from real_hpc.corpus.procedure import Task
from real_hpc.corpus.published import PUBLISHED, PublishedFile
from real_hpc.corpus.reading import read_procedures
from real_hpc.errors import InputError, JobError
from real_hpc.stages.staging import DATA_RECORD, splits_in
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import publishing, remove_drafts
from real_hpc.workspace.records import write_record

RAW_FILES = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30
MAX_DOWNLOAD_BYTES = 500_000_000


def stage_data(corpus: Task, workspace: Workspace, source: Path | None) -> list[str]:
    """Replace the staged corpus. Returns the files that differ from the published ones."""
    if source:
        _check_copy(source, corpus)
    files = [f for f in PUBLISHED[corpus] if source is None or (source / f.name).is_file()]
    remove_drafts(workspace.data)
    with publishing(workspace.data / corpus) as draft:
        for file in track(files, f"Staging {corpus}", console=Console(stderr=True), transient=True):
            (draft / file.name).parent.mkdir(parents=True, exist_ok=True)
            if source:
                shutil.copyfile(source / file.name, draft / file.name)
            else:
                (draft / file.name).write_bytes(_download(file))
        differing = [f.name for f in files if not f.matches((draft / f.name).read_bytes())]
        write_record(
            draft / DATA_RECORD, {"files": [f.name for f in files], "differing": differing}
        )
    return differing


def _check_copy(source: Path, corpus: Task) -> None:
    for split, path in splits_in(source, corpus).items():
        if not path.exists():
            forms = f"grids.v1.{split}.json, or {split}/ with answers.tsv and sentences.tsv"
            wanted = path.name if corpus == "recipes" else forms
            raise InputError(f"{source} lacks {wanted}. Give --from the folder that holds it.")
        read_procedures(path, corpus)


def _download(file: PublishedFile) -> bytes:
    url = f"{RAW_FILES}/{file.origin}/{file.name}"
    way_out = "Try again, or download the data elsewhere and give its folder to `fetch --from`."
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_DOWNLOAD_BYTES)
    except (OSError, HTTPException) as error:
        raise JobError(f"Could not download {url}: {error}. {way_out}") from error
    if not file.matches(content):
        raise JobError(f"{url} arrived with the wrong checksum. {way_out}")
    return content
