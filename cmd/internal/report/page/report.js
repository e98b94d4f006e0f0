"use strict";

// The markup holds every row. This only hides some, so no value is ever parsed or inserted.
const pageSize = 25;

function enhance(section) {
  const controls = section.querySelector(".controls");
  if (!controls) return;
  const [column, search, status, pager, previous, next] =
    ["select", "input", "[role=status]", ".pager", ".previous", ".next"].map((s) => controls.querySelector(s));
  const table = section.querySelector("table");
  // Each differing row is a tbody. A changed one has a line for each cell that differs.
  const rows = [...table.tBodies];
  const keys = rows[0].rows[0].querySelectorAll("th").length;
  let matching = rows;
  let page = 0;

  const holds = (cells, text) => !text || cells.some((cell) => cell.textContent.toLowerCase().includes(text));

  function keepChanged(row, text) {
    const lines = [...row.rows];
    for (const line of lines) {
      line.hidden = (column.value !== "" && line.dataset.column !== column.value) || !holds([...line.cells], text);
    }
    return lines.some((line) => !line.hidden);
  }

  // narrow leaves the keys and the chosen column of a line, and returns the cells to search.
  function narrow(line) {
    const cells = [...line.cells];
    const chosen = column.selectedIndex - 1;
    cells.forEach((cell, i) => (cell.hidden = chosen >= 0 && i >= keys && i !== chosen));
    return chosen < 0 ? cells : [cells[chosen]];
  }

  function filter() {
    const text = search.value.toLowerCase();
    const changed = section.id === "changed";
    if (!changed) narrow(table.tHead.rows[0]);
    for (const row of rows) {
      row.hidden = !(changed ? keepChanged(row, text) : holds(narrow(row.rows[0]), text));
    }
    matching = rows.filter((row) => !row.hidden);
    controls.classList.toggle("filtering", text !== "" || column.value !== "");
    turnTo(0);
  }

  function turnTo(wanted) {
    const last = Math.max(0, Math.ceil(matching.length / pageSize) - 1);
    page = Math.min(Math.max(wanted, 0), last);
    matching.forEach((row, i) => row.classList.toggle("other-page", Math.floor(i / pageSize) !== page));
    // A button that was really disabled would drop the keyboard's focus.
    previous.setAttribute("aria-disabled", page === 0);
    next.setAttribute("aria-disabled", page === last);
    pager.hidden = rows.length <= pageSize;

    const [from, to, found, all] = [page * pageSize + 1, Math.min((page + 1) * pageSize, matching.length), matching.length, rows.length]
      .map((n) => n.toLocaleString("en"));
    if (matching.length === 0) {
      status.textContent = "No row in this report fits the filter";
    } else if (matching.length === rows.length && last === 0) {
      status.textContent = all + (rows.length === 1 ? " row" : " rows");
    } else {
      status.textContent = `${from}–${to} of ${found}` + (found === all ? "" : `, filtered from ${all}`);
    }
  }

  column.addEventListener("change", filter);
  search.addEventListener("input", filter);
  previous.addEventListener("click", () => turnTo(page - 1));
  next.addEventListener("click", () => turnTo(page + 1));
  turnTo(0);
  controls.hidden = false;
}

document.querySelectorAll(".rows").forEach(enhance);
