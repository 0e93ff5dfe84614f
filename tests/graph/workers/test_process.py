import os
import sys
from contextlib import closing

import pytest

from real_hpc.errors import JobError
from real_hpc.graph.workers import process, program
from real_hpc.graph.workers.process import Worker

SERVE = """
import os, runpy, sys, time
serve = runpy.run_path({program!r})["serve"]
{loading}
serve(lambda items: {answer}, int(sys.argv[1]))
"""


@pytest.fixture
def worker(tmp_path):
    def start(answer="items", loading=""):
        script = SERVE.format(program=program.__file__, answer=answer, loading=loading)
        return closing(Worker("test worker", [sys.executable, "-I", "-c", script], tmp_path))

    return start


def test_one_process_answers_in_order_in_bounded_batches_until_it_is_closed(worker):
    items = [[str(n)] * 500 for n in range(9)] + [["long"] * 5000]
    with worker("[[item[0], len(items), os.getpid()] for item in items]") as running:
        words, sizes, processes = zip(*running.ask(items), *running.ask([["again"]]), strict=True)
        assert running.ask([]) == []
    assert words == (*"012345678", "long", "again")
    assert sizes == (4,) * 8 + (1, 1, 1)
    [only] = set(processes)
    with pytest.raises(ProcessLookupError):
        os.kill(only, 0)


def test_any_text_and_a_noisy_library_leave_the_answers_whole(worker):
    items = [["a\nb", "\u2028", "crème", "\ud800", '"\\']]
    with worker("print('x' * 300_000) or items", "print('[1]', file=sys.stderr)") as running:
        assert running.ask(items) == items


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        ({"loading": "import absent"}, "exit status 1(?s:.*)No module named 'absent'"),
        ({"answer": "1 / 0"}, "exit status 1(?s:.*)ZeroDivisionError"),
        ({"answer": "os.kill(os.getpid(), 9)"}, "killed.*memory"),
        ({"answer": "os.write(int(sys.argv[1]), b'[[') and os._exit(0)"}, "exit status 0"),
    ],
)
def test_a_worker_that_dies_says_how(worker, behaviour, message):
    with worker(**behaviour) as running, pytest.raises(JobError, match=f"test worker.*{message}"):
        running.ask([["word"]])


@pytest.mark.parametrize(
    ("behaviour", "word"),
    [({"answer": "time.sleep(99)"}, "short"), ({"loading": "time.sleep(99)"}, "x" * 10**7)],
    ids=["while answering", "before reading a request that fills the socket"],
)
def test_a_worker_that_hangs_is_ended(worker, monkeypatch, behaviour, word):
    monkeypatch.setattr(process, "PATIENCE_SECONDS", 0.3)
    with worker(**behaviour) as running, pytest.raises(JobError, match=r"no answer in 0\.3 s"):
        running.ask([[word]])


def test_a_worker_ends_by_itself_when_its_parent_is_gone(worker):
    with worker() as running:
        running.ask([["word"]])
        running._close_files()
        assert running._process.wait(30) == 0


def test_an_environment_without_its_python_names_the_way_out(tmp_path):
    with pytest.raises(JobError, match=r"could not start.*real-hpc fetch"):
        Worker("test worker", [tmp_path / "python"], tmp_path)
