"""Writes the workbooks in this folder. Needs openpyxl, XlsxWriter and xlwt."""

from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import xlsxwriter
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HERE = Path(__file__).parent
# The long text needs Continue records in .xls, where it changes from one byte a character to two.
ROWS = [
    ["id", "code", "price", "paid", "day", "at", "clock", "note"],
    [1, "007", 0.1, True, date(2024, 2, 29), datetime(2024, 1, 2, 3, 4, 5, 678000), time(1, 2, 3), " Łódź & <😀> "],
    [2, "12", -1234567.891, False, date(1904, 3, 1), datetime(1999, 12, 31, 23, 59, 59), time(23, 59, 59, 500000), "a\nb"],
    [],
    [-3, None, 1e-7, None, date(9999, 12, 31), datetime(2024, 1, 2), None, "é" * 9000],
    [2**40, "x", 12.34, True, None, None, time(0, 0), "😀" * 5000],
]
FORMATS = {date: "d-mmm-yy", datetime: "yyyy-mm-dd hh:mm", time: "h:mm AM/PM", float: '#,##0.0 "days"'}


def cells():
    return [(r, c, v) for r, row in enumerate(ROWS) for c, v in enumerate(row) if v is not None]


def with_openpyxl(name, mac=False, iso=False):
    book = openpyxl.Workbook(iso_dates=iso)
    if mac:
        book.epoch = CALENDAR_MAC_1904
    for r, c, v in cells():
        book.active.cell(r + 1, c + 1, v).number_format = FORMATS.get(type(v), "General")
    book.create_sheet("Formulas").append(["id", "sum"])
    book["Formulas"].append([1, "=1+1"])
    book.save(HERE / name)


def with_xlsxwriter(name, **options):
    with xlsxwriter.Workbook(HERE / name, options) as book:
        sheet = book.add_worksheet()
        for r, c, v in cells():
            sheet.write(r, c, v, book.add_format({"num_format": FORMATS.get(type(v), "General")}))


def with_xlwt(name, mac=False):
    book = xlwt.Workbook()
    book.dates_1904 = mac
    sheet = book.add_sheet("Sheet")
    for r, c, v in cells():
        style = xlwt.easyxf(num_format_str=FORMATS.get(type(v), "General"))
        if isinstance(v, (datetime, time)):  # xlwt would drop the fraction of a second.
            v = openpyxl.utils.datetime.to_excel(v, *[CALENDAR_MAC_1904] * mac)
        sheet.write(r, c, v, style)
    book.save(HERE / name)


def features_xlsx():
    with xlsxwriter.Workbook(HERE / "features.xlsx") as book:
        sheet = book.add_worksheet("Report")
        sheet.merge_range("B1:D1", "Sales")
        sheet.write_row("B3", ["id", "value", "group"])
        sheet.write_column("B4", range(1, 8))
        sheet.write_rich_string("C4", "plain ", book.add_format({"bold": True}), "bold")
        sheet.write("C5", "bell\a _x0041_\r")
        sheet.write_formula("C6", "=1+1", None, 2)
        sheet.write_formula("C7", '="a"&"b"', None, "ab")
        sheet.write_formula("C8", "=NA()", None, "#N/A")
        sheet.write_formula("C9", "=TRUE()", None, True)
        sheet.write_formula("C10", "=2+2")
        sheet.merge_range("D4:D5", "north")
        sheet.write_blank("H12", None, book.add_format({"bold": True}))
        sheet = book.add_worksheet("Tables")
        sheet.write("A4", "beside")
        sheet.write("B9", "below")
        columns = [{"header": "id", "total_string": "Total"}, {"header": "two\nlines", "total_function": "sum"}]
        sheet.add_table("B3:C6", {"name": "Stock", "data": [[1, 10], [2, 20]], "columns": columns, "total_row": True})
        book.add_worksheet("Empty")


def features_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Report")
    sheet.write_merge(0, 0, 1, 2, "Sales")
    for r, row in enumerate([["id", "value"], [1], [2], [3], [4, 5]]):
        for c, v in enumerate(row):
            sheet.write(r + 2, c + 1, v)
    sheet.write_rich_text(3, 2, ["plain ", ("bold", xlwt.easyfont("bold on"))])
    sheet.row(4).set_cell_error(2, 0x2A)
    sheet.write(5, 2, xlwt.Formula("1+1"))
    book.add_sheet("Łódź").write(0, 0, "only")
    book.save(HERE / "features.xls")


with_openpyxl("openpyxl.xlsx")
with_openpyxl("openpyxl-1904.xlsx", mac=True)
with_openpyxl("openpyxl-iso.xlsx", iso=True)
with_xlsxwriter("xlsxwriter.xlsx")
with_xlsxwriter("xlsxwriter-inline-1904.xlsx", constant_memory=True, date_1904=True)
with_xlwt("xlwt.xls")
with_xlwt("xlwt-1904.xls", mac=True)
features_xlsx()
features_xls()
