"""Rescore runs and sweeps, and write their report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from real_hpc.report import formats
from real_hpc.report.findings import find
from real_hpc.report.tables import problem_table, run_table, score_tables
from real_hpc.stages.staging import staged_sentence_gold
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import publish_text
from real_hpc.workspace.records import write_record


def gather(
    folders: Sequence[Path], workspace: Workspace, baselines: Mapping[str, Path] | None = None
) -> Path:
    """Returns the folder that holds report.*: the one given, or for several a new one."""
    folders = list(dict.fromkeys(folder.resolve() for folder in folders))
    name = ", ".join(folder.name for folder in folders[:3]) + (", ..." if folders[3:] else "")
    findings = find(name, folders, baselines or {}, staged_sentence_gold(workspace))
    target = folders[0] if len(folders) == 1 else _joint_folder(folders, workspace)
    notes, scores = list(findings.notes()), list(score_tables(findings))
    everything = [t for t in (problem_table(findings), *scores, run_table(findings)) if t.rows]
    texts = {
        "report.md": formats.markdown(name, notes, everything),
        "report.tex": formats.latex(name, notes, scores),
        "report.csv": formats.spreadsheet(formats.score_rows(findings), ["variant"]),
    }
    for file, text in texts.items():
        publish_text(target / file, text)
    write_record(target / "report.json", findings.record())
    return target


def _joint_folder(folders: Sequence[Path], workspace: Workspace) -> Path:
    digest = fingerprint(sorted(map(str, folders)))[:8]
    return workspace.root / "reports" / f"{min(folder.name for folder in folders)[:50]}-{digest}"
