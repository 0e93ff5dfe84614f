"""A long-lived worker process, which answers in time or fails."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from real_hpc.errors import JobError
from real_hpc.graph.workers import program
from real_hpc.graph.workers.backends import Backend

# Requests are small, so that this is ample for any one of them, with the model's loading.
PATIENCE_SECONDS = 900.0
WORDS_PER_REQUEST = 2048

_SETTINGS = {
    "HF_HUB_OFFLINE": "1",
    "TRANSFORMERS_OFFLINE": "1",
    # torch 1.12 has no kernels for recent GPUs, and one graph should come out on every node.
    "CUDA_VISIBLE_DEVICES": "",
}


class Worker:
    """Speaks over a socket, because the libraries print to stdout. `command` is given its end."""

    def __init__(self, name: str, command: Sequence[str | Path], folder: Path) -> None:
        self.name = name
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (until close)
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(PATIENCE_SECONDS)
        self._replies = self._channel.makefile("rb")
        try:
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                cwd=folder,
                env={**os.environ, **_SETTINGS},
            )
        except OSError as error:
            self._close_files()
            raise JobError(
                f"The {name} could not start: {error}. Delete its environment's folder, "
                "and run `real-hpc fetch` with your config again."
            ) from error
        finally:
            theirs.close()

    @classmethod
    def start(cls, backend: Backend, models: Path, model_folder: Path) -> Self:
        name = f"{backend.environment.library} worker for {backend.job}"
        python = backend.environment.python(models).absolute()
        # -I keeps our own packages, and PYTHONPATH, out of its imports.
        return cls(name, [python, "-I", "-Wignore", program.__file__, backend.job], model_folder)

    def ask(self, items: Sequence[Any], words_in: Callable[[Any], int] = len) -> list[Any]:
        """A result for each item."""
        return [result for batch in _batches(items, words_in) for result in self._exchange(batch)]

    def close(self) -> None:
        # It holds nothing that needs saving, and a hung one would ignore a polite request.
        self._process.kill()
        self._process.wait()
        self._close_files()

    def _close_files(self) -> None:
        for file in (self._replies, self._channel, self._log):
            file.close()

    def _exchange(self, items: list[Any]) -> list[Any]:
        try:
            self._channel.sendall(json.dumps(items).encode() + b"\n")
            reply = self._replies.readline()
        except TimeoutError:
            self._process.kill()
            raise self._failure(
                f"gave no answer in {PATIENCE_SECONDS:g} s and was ended. Check the node's load"
            ) from None
        except ConnectionError:
            reply = b""
        if not reply.endswith(b"\n"):
            raise self._failure(self._cause_of_death())
        return json.loads(reply)

    def _cause_of_death(self) -> str:
        # Its socket closes before it has printed its traceback.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(30)
        code = self._process.returncode
        if code == -signal.SIGKILL:
            return "was killed, which usually means that it needs more memory"
        return "stopped answering" if code is None else f"ended with exit status {code}"

    def _failure(self, what: str) -> JobError:
        self._log.seek(max(0, os.fstat(self._log.fileno()).st_size - 2000))
        last_lines = self._log.read().decode(errors="replace").strip().splitlines()[-6:]
        output = "\n".join([" Its last output:", *last_lines]) if last_lines else ""
        return JobError(f"The {self.name} {what}.{output}")


def _batches(items: Sequence[Any], words_in: Callable[[Any], int]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    words = 0
    for item in items:
        if batch and words + words_in(item) > WORDS_PER_REQUEST:
            yield batch
            batch, words = [], 0
        batch.append(item)
        words += words_in(item)
    if batch:
        yield batch
