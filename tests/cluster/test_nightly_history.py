from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.cluster.nightly import pin
from real_hpc.cluster.nightly_history import History, Night, Score, changing_history, read_history
from real_hpc.cluster.nightly_run import drop_old_models
from real_hpc.cluster.nightly_schedule import (
    DAY,
    NightlyFolder,
    Schedule,
    first_due,
    local_now,
    parse_period,
)
from real_hpc.cluster.nightly_status import statuses
from real_hpc.cluster.queue import Queue
from real_hpc.errors import InputError
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.records import write_record

FIRST = datetime(2026, 3, 1, 2, 0)


def schedule(first=FIRST, period=DAY):
    fixed = {"sweep": "nightly", "directory": "/", "site_name": None, "site": None, "keep": 1}
    return Schedule(first=first, period=period, started_by="crontab", **fixed)


def judged(history, mean, sd=0.02, failure="", variant="REAL"):
    scores = {variant: Score(mean=mean, sd=sd, seeds=3)}
    night = Night(name=f"night-{len(history.nights)}", started=FIRST, scores=scores)
    history.nights.append(night)
    history.judge(night, failure)
    return night.verdict


def test_a_fall_is_measured_against_the_pinned_night_and_its_spread():
    history = History()
    assert judged(history, 0.1, failure="1 of 3 runs failed") == "failed" and not history.baseline
    assert judged(history, 0.60) == "passed"
    assert [judged(history, mean) for mean in (0.70, 0.585, 0.58)] == ["passed"] * 3
    assert judged(history, 0.579, sd=0.3) == "fell"
    assert "REAL fell from 60.0 to 57.9" in history.nights[-1].cause
    assert judged(history, 0.9, variant="renamed") == "fell"
    assert history.baseline.name == "night-1"


def test_one_seed_has_no_margin():
    history = History()
    assert [judged(history, m, sd=None) for m in (0.6, 0.6, 0.599)] == ["passed", "passed", "fell"]


def test_pinning_accepts_a_fall_and_names_stay_text_on_the_page(tmp_path):
    folder, name = NightlyFolder(Workspace(tmp_path)), "<script>x</script>"
    with pytest.raises(InputError, match="No night has finished"):
        pin(folder, None)
    with changing_history(folder) as history:
        assert [judged(history, m, variant=name) for m in (0.6, 0.5)] == ["passed", "fell"]
    variant = {"name": name, "dev": {"f1": {"mean": 0.5, "sd": 0.01, "seeds": 3}}}
    write_record(tmp_path / "sweeps" / "night-1" / "report.json", {"variants": [variant]})
    assert pin(folder, None).name == "night-1"
    assert judged(read_history(folder), 0.495, variant=name) == "passed"
    page = folder.page.read_text()
    assert "&lt;script&gt;x" in page and "<script" not in page and "50.0 ± 2.0" in page


def test_failed_nights_do_not_push_out_the_last_good_models(tmp_path):
    history, workspace = History(), Workspace(tmp_path)
    for failure in ("", "", "", "broken", "broken"):
        judged(history, 0.6, failure=failure)
        (workspace.sweep(history.nights[-1].name) / "runs" / "a" / "model").mkdir(parents=True)
    drop_old_models(history, 2, workspace)
    assert sorted(p.parts[-4] for p in tmp_path.glob("sweeps/*/runs/a/model")) == [
        "night-1",
        "night-2",
    ]


def test_a_late_night_is_not_missed_but_a_skipped_one_is():
    starts = [FIRST, FIRST + DAY + timedelta(hours=9), FIRST + 3 * DAY]
    history = History(nights=[Night(name="n", started=start) for start in starts])
    assert history.missed(schedule(), FIRST + 5 * DAY + timedelta(hours=1)) == [
        FIRST + 2 * DAY,
        FIRST + 4 * DAY,
    ]


def test_status_shows_missed_nights(tmp_path):
    workspace = Workspace(tmp_path)
    schedule(first=local_now() - 3.5 * DAY).save(NightlyFolder(workspace))
    (status,) = statuses(workspace, Queue())
    assert "missed nights: 3" in status.cause


@given(st.integers(10, 10**6), st.integers(-(10**6), 10**8))
def test_the_next_night_is_the_first_on_the_grid_that_lies_ahead(seconds, offset):
    period, now = timedelta(seconds=seconds), FIRST + timedelta(seconds=offset)
    due = schedule(period=period).due_after(now)
    assert due > now and not (due - FIRST) % period and (due == FIRST or due - period <= now)


def test_times_and_periods_as_people_type_them():
    noon = datetime(2026, 3, 1, 12, 0)
    assert {first_due(at, noon) for at in ("02:00", "2:00", "2am", "2:00 AM")} == {FIRST + DAY}
    assert (first_due("23:30", noon), first_due("Now", noon)) == (
        datetime(2026, 3, 1, 23, 30),
        noon,
    )
    assert {parse_period(every) for every in ("1d", "24H", "1440 m")} == {DAY}
    with pytest.raises(InputError, match="no time of day"):
        first_due("25:00", noon)
    for every in ("24", "0h", "999999d"):
        with pytest.raises(InputError, match="no period"):
            parse_period(every)
