"""Rescore runs and sweeps, and write their report."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from real_hpc.report import formats
from real_hpc.report.findings import find
from real_hpc.report.page import html
from real_hpc.report.paper import Paper
from real_hpc.report.paper_examples import ERROR_COLUMNS, case_tables, error_sample
from real_hpc.report.paper_tables import paper_tables
from real_hpc.report.plots import pictures
from real_hpc.report.tables import Table, error_tables, problem_table, run_table, score_tables
from real_hpc.stages.staging import staged_sentence_gold
from real_hpc.workspace.fingerprint import fingerprint
from real_hpc.workspace.paths import Workspace
from real_hpc.workspace.publish import publish_text, publishing
from real_hpc.workspace.records import write_record


def gather(
    folders: Sequence[Path],
    workspace: Workspace,
    baselines: Mapping[str, Path] | None = None,
    with_paper: bool = False,
) -> Path:
    """Returns the folder that holds report.*: the one given, or for several a new one."""
    folders = list(dict.fromkeys(folder.resolve() for folder in folders))
    name = ", ".join(folder.name for folder in folders[:3]) + (", ..." if folders[3:] else "")
    findings = find(name, folders, baselines or {}, staged_sentence_gold(workspace))
    target = folders[0] if len(folders) == 1 else _joint_folder(folders, workspace)
    beside_paper, of_paper = [], {}
    if with_paper or findings.listing.has_paper_layout:
        paper = Paper(findings, workspace.shards)
        beside_paper = [*paper_tables(paper), *case_tables(paper)]
        of_paper = {"claims": paper.claims}
        errors = formats.spreadsheet(error_sample(paper), ERROR_COLUMNS)
        publish_text(target / "error-sample.csv", errors)
    parts: dict[str, Iterable[Table]] = {
        "Problems": [problem_table(findings)],
        "Paper": beside_paper,
        "Scores": score_tables(findings),
        "Errors": error_tables(findings),
        "Training": [run_table(findings)],
    }
    sections = {title: [table for table in part if table.rows] for title, part in parts.items()}
    tables = [table for section in sections.values() for table in section]
    notes, drawn = list(findings.notes()), list(pictures(findings))
    texts = {
        "report.html": html(findings, sections, drawn),
        "report.md": formats.markdown(name, notes, tables),
        "report.tex": formats.latex(name, notes, tables),
        "report.csv": formats.spreadsheet(formats.score_rows(findings), ["variant"]),
    }
    for file, text in texts.items():
        publish_text(target / file, text)
    with publishing(target / "figures") as draft:
        draft.mkdir()
        for picture in drawn:
            (draft / picture.file).write_text(picture.svg, encoding="utf-8")
    # Last, because other commands take it to mean that the report is there.
    write_record(target / "report.json", findings.record() | of_paper)
    return target


def _joint_folder(folders: Sequence[Path], workspace: Workspace) -> Path:
    digest = fingerprint(sorted(map(str, folders)))[:8]
    return workspace.root / "reports" / f"{min(folder.name for folder in folders)[:50]}-{digest}"
