"""A prediction cut into parts, which any number of processes track, and one then merges."""

import glob
import hashlib
import re
import shutil
import time
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from real_hpc.errors import InputError, JobError
from real_hpc.model.spec import HEADS_FILE, read_spec
from real_hpc.shards.packing import decode_procedure
from real_hpc.stages.predict import Counts, Request, check_inputs, load
from real_hpc.tracking.outputs import Format, encoded, writing
from real_hpc.workspace.fingerprint import file_digest, fingerprint, source_digest
from real_hpc.workspace.paths import MODEL_RECORD, Workspace
from real_hpc.workspace.publish import PARTIAL_SUFFIX, publishing, remove, remove_drafts
from real_hpc.workspace.records import read_record, write_record

PLAN = "plan.json"
_MERGED = "merged.json"
_CODE_THAT_TRACKS = ("graph", "model", "tracking")


@dataclass(frozen=True)
class Plan:
    """plan.json, in a folder that also holds the parts until they are merged."""

    folder: Path
    model: Path
    output: Path
    format: Format
    parts: int
    procedures: int
    model_digest: str
    fingerprint: str

    @classmethod
    def read(cls, folder: Path) -> Self:
        record = read_record(folder / PLAN)
        try:
            record.update(model=Path(record["model"]), output=Path(record["output"]))
            return cls(folder, **record)
        except (KeyError, TypeError) as error:
            raise InputError(f"{folder / PLAN} is damaged. Delete it, and run again.") from error

    def write(self) -> None:
        record = asdict(self) | {"model": str(self.model), "output": str(self.output)}
        del record["folder"]
        write_record(self.folder / PLAN, record)

    @property
    def inputs(self) -> Path:
        return self.folder / "inputs"

    def tracks(self, index: int) -> Path:
        # Under the fingerprint, so that a part of another plan never passes for one of this.
        return self.folder / "tracks" / self.fingerprint / _part_name(index)

    def missing(self) -> list[int]:
        return [index for index in range(self.parts) if not self.tracks(index).exists()]

    @property
    def is_merged(self) -> bool:
        """Whether the output is this plan's, and still as it was written."""
        note = self.folder / _MERGED
        return note.exists() and self.output.exists() and read_record(note) == _stamp(self)


def prediction_folder(output: Path, workspace: Workspace) -> Path:
    """One for each output, so that the same command finds its earlier work."""
    readable = re.sub(r"[^\w.-]+", "_", output.name, flags=re.ASCII).lstrip(".")[:60]
    return workspace.root / "predictions" / f"{readable}-{fingerprint(str(output))[:6]}"


def cut_into_parts(
    model: Path, request: Request, folder: Path, parts: Path, part_size: int
) -> tuple[Plan, Counts]:
    """Check the input, and write it into `parts`, a file for each task."""
    assert request.output
    task, model_digest = read_spec(model).task, _model_digest(model)
    with closing(_Cutter(parts, part_size)) as cutter:
        counts = check_inputs(request, task, cutter.write)
    code = list(map(source_digest, _CODE_THAT_TRACKS))
    identity = fingerprint(cutter.digest.hexdigest(), model_digest, code, request.format, part_size)
    count = -(-counts.accepted // part_size)
    described = (request.output, request.format, count, counts.accepted)
    return Plan(folder, model, *described, model_digest, identity), counts


def adopt(plan: Plan, parts: Path) -> None:
    """Make `plan` its folder's own, keeping the tracks that an earlier launch of it finished."""
    remove(plan.inputs)
    parts.rename(plan.inputs)
    own = plan.tracks(0).parent
    for other in set(own.parent.glob("*")) - {own}:
        remove(other)
    remove_drafts(own)
    plan.write()


def predict_part(plan: Plan, index: int, workspace: Workspace, device: str) -> None:
    """One task of a job array. It reads no input but its own part."""
    if plan.tracks(index).exists():
        return
    started = time.monotonic()
    if _model_digest(plan.model) != plan.model_digest:
        raise JobError(f"{plan.model} has changed since the submission. Run the command again.")
    with (
        (plan.inputs / _part_name(index)).open("rb") as part,
        load(plan.model, device=device, workspace=workspace.root) as tracker,
        publishing(plan.tracks(index)) as draft,
        draft.open("wb") as file,
    ):
        count = 0
        for result in tracker.track_all(map(decode_procedure, part)):
            file.write(encoded(result, plan.format))
            count += 1
    cost = f"{time.monotonic() - started:.1f} s; this task has used {time.process_time():.1f} CPU s"
    print(f"Part {index}: {count} procedures in {cost}", flush=True)


def merge_parts(plan: Plan) -> None:
    if not plan.is_merged:
        if missing := plan.missing():
            raise JobError(
                f"{len(missing)} of {plan.parts} parts are missing, the first being part "
                f"{missing[0]}. Run the same command again to track only those."
            )
        for draft in plan.output.parent.glob(f".{glob.escape(plan.output.name)}.*{PARTIAL_SUFFIX}"):
            remove(draft)
        with writing(plan.output) as output:
            for index in range(plan.parts):
                with plan.tracks(index).open("rb") as part:
                    shutil.copyfileobj(part, output)
        write_record(plan.folder / _MERGED, _stamp(plan))
    remove(plan.inputs)
    remove(plan.folder / "tracks")
    print(f"Tracked {plan.procedures:,} procedures: {plan.output}")


class _Cutter:
    """Takes lines, and starts a new file after every `size` of them."""

    def __init__(self, folder: Path, size: int) -> None:
        folder.mkdir(parents=True)
        self.digest = hashlib.sha256()
        self._folder, self._size, self._lines = folder, size, 0
        self._file = (folder / _part_name(0)).open("wb")

    def write(self, line: bytes) -> None:
        if self._lines and self._lines % self._size == 0:
            self.close()
            self._file = (self._folder / _part_name(self._lines // self._size)).open("wb")
        self._file.write(line)
        self.digest.update(line)
        self._lines += 1

    def close(self) -> None:
        self._file.close()


def _part_name(index: int) -> str:
    return f"part-{index:05}"


def _model_digest(model: Path) -> str:
    """The heads are trained with the encoder, so they tell models apart at little cost."""
    try:
        return fingerprint([file_digest(model / name) for name in (MODEL_RECORD, HEADS_FILE)])
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Copy the model again.") from error


def _stamp(plan: Plan) -> dict[str, object]:
    status = plan.output.stat()
    return {"fingerprint": plan.fingerprint, "size": status.st_size, "time": int(status.st_mtime)}
