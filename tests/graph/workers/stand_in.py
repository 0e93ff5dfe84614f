"""Environments whose Python is a script with fixed answers, for tests of our side of the socket."""

import sys

from real_hpc.graph.workers.backends import STAGED, selected_backends
from real_hpc.workspace.records import write_record

_PYTHON = """#!{python} -I
import runpy, sys
program, job, descriptor = sys.argv[-3:]

def tags(words):
    return [{tag!r} if word.endswith("s") else "NN" for word in words]

def frames(item):
    words, verb = item
    return ["B-ARG1" if n == verb - 1 else "B-V" if n == verb else "O" for n in range(len(words))]

def clusters(sentences):
    words = [word.lower() for sentence in sentences for word in sentence]
    if "poison" in words:
        sys.exit("choked on poison")
    return [[[n, n] for n, word in enumerate(words) if word in ("rain", "it")]]

runpy.run_path(program)["serve"](lambda items: list(map(globals()[job], items)), int(descriptor))
"""


def install_environments(config, models, tag="VBZ"):
    for backend in selected_backends(config):
        python = backend.environment.python(models)
        write_record(backend.environment.folder(models) / STAGED, {})
        python.parent.mkdir(exist_ok=True)
        python.write_text(_PYTHON.format(python=sys.executable, tag=tag))
        python.chmod(0o755)


def install_workers(config, models):
    install_environments(config, models)
    for backend in selected_backends(config):
        write_record(backend.folder(models) / STAGED, {})
