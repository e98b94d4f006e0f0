"""Open changed_rows.xlsx with openpyxl, and check its values and what it marks."""

import sys
from datetime import datetime

import openpyxl

sheet = openpyxl.load_workbook(sys.argv[1]).active
assert sheet.freeze_panes == "A2", sheet.freeze_panes
header, row = sheet.iter_rows()
cells = {name.value: cell for name, cell in zip(header, row)}

WANTED = {
    "id": 1, "code_source": "007", "code_target": "=1+1", "code_is_match": False, "total_source": 1.5, "total_target": None,
    "long_source": "12345678901234567890", "day_source": datetime(2024, 1, 2), "day_is_match": True,
}
got = {name: cells[name].value for name in WANTED}
assert got == WANTED, got
assert all(cell.data_type != "f" for cell in row)
marked = [name for name, cell in cells.items() if cell.fill.fill_type == "solid"]
assert marked == [f"{column}_{part}" for column in ("code", "total") for part in ("source", "target", "is_match")], marked
