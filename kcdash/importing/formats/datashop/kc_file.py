"""DataShop's KC-model files: its export, and the smaller file that its importer takes."""

from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_columns, kc_names
from kcdash.importing.files.tables import TableFile, read_small_table
from kcdash.importing.formats.datashop import headers
from kcdash.importing.formats.kc_file import KCFile, KCRow


def read_kc_file(file: TableFile) -> KCFile:
    table = read_small_table(file)
    models = kc_columns(table.header)
    columns = [table.column(name) for name in ("Step ID", "Problem Hierarchy", "Problem Name", "Step Name")]
    rows = []
    for row in table.rows:
        step_id, hierarchy, problem, step = (
            "" if column is None else row[column].strip() for column in columns
        )
        if step_id or problem:
            labels = {model: kc_names([row[at] for at in group]) for model, group in models.items()}
            rows.append(KCRow(step_id, Step.from_text(hierarchy, problem, step) if problem else None, labels))
    if not rows:
        raise KcdashError(f"{file.name} has a header, but no steps.")
    from_datashop = table.column("Max Problem View", "Total Students", "Total Opportunities") is not None
    used = [
        model for model in models if model != headers.PLACEHOLDER or any(row.labels[model] for row in rows)
    ]
    return KCFile(file.name, used, rows, from_datashop)
