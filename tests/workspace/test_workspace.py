import pytest

from real_hpc.errors import InputError
from real_hpc.workspace.lock import exclusive, is_held
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import publish_text, publishing
from real_hpc.workspace.records import read_record, write_record
from real_hpc.workspace.runs import read_metrics


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    publish_text(tmp_path / "a", "old")
    with pytest.raises(ZeroDivisionError), publishing(tmp_path / "a") as draft:
        draft.write_text("half")
        raise ZeroDivisionError
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        with publishing(tmp_path / "model") as draft:
            publish_text(draft / name, "")
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "new"]


def test_a_record_of_another_version_is_refused(tmp_path):
    write_record(tmp_path / "a.json", {"a": 1}, version=2)
    assert read_record(tmp_path / "a.json", version=2) == {"a": 1}
    with pytest.raises(InputError, match="format version 2"):
        read_record(tmp_path / "a.json")


@pytest.mark.parametrize("name", ["", "..", "a/b", "a\nb", ".hidden", "é" * 101])
def test_a_name_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(InputError):
        Workspace(tmp_path).run(name)


def test_a_lock_is_seen_only_while_held(tmp_path):
    with exclusive(tmp_path / "lock", ""):
        assert is_held(tmp_path / "lock")
    assert not is_held(tmp_path / "lock")


def test_a_line_being_written_is_not_read(tmp_path):
    run = Workspace(tmp_path).run("a")
    publish_text(run.metrics, '{"kind": "step"}\n{"kind": "epoch"}\n{"kind": "st')
    assert read_metrics(run, "step") == [{"kind": "step"}]
