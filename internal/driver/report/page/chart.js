// The chart of rows against registers. It comes in chunks, which the browser lays out only when they are in view.

const roles = ["idle", "kept", "read", "written", "shaped", "same-shaped"];
const rowsPerChunk = 50, rowHeight = 18;

function addCell(row, text, className, role = "gridcell") {
  return Object.assign(add(row, "span", text, className), { role });
}

function showRuler() {
  addCell(byId("ruler"), "line", "number", "columnheader");
  addCell(byId("ruler"), "instruction", "", "columnheader");
  for (let r = 0; r < 8; r++) addCell(byId("ruler"), "tmm" + r, "register", "columnheader");
}

// showChart returns the element of each row.
function showChart(f) {
  const elements = [];
  let reason;
  for (let first = 0; first < f.rows.length; first += rowsPerChunk) {
    const chunk = Object.assign(add(byId("rows"), "div", "", "chunk"), { role: "rowgroup" });
    let textLines = 0;
    for (let index = first; index < Math.min(first + rowsPerChunk, f.rows.length); index++) {
      // A reason stands above its row, and holds for the rows below until the next reason or heading.
      const row = f.rows[index];
      if (row.heading) reason = undefined;
      const hasReason = Boolean(row.reason) && row.reason !== reason;
      if (hasReason) reason = row.reason;
      if (row.heading) addCell(Object.assign(add(chunk, "div", "", "heading"), { role: "row" }), row.heading, "", "rowheader");
      elements.push(addRow(chunk, f, index, hasReason));
      textLines += 1 + Boolean(row.heading) + hasReason;
    }
    chunk.style.containIntrinsicHeight = `auto ${textLines * rowHeight}px`;
  }
  for (const { word, meaning } of f.terms) {
    add(byId("terms"), "b", word);
    byId("terms").append(` ${meaning} `);
  }
  return elements;
}

function addRow(chunk, f, index, hasReason) {
  const row = f.rows[index], div = add(chunk, "div", "", `row ${row.kind}${row.cold ? " cold" : ""}`);
  Object.assign(div, { id: "row-" + index, role: "row" }).dataset.row = index;
  if (hasReason) {
    addCell(div, row.reason, "reason");
  }
  addCell(div, String(f.source[row.line].number), "number");
  addCell(div, row.operation).title = row.reason ?? "";
  for (const { role = 0, text, life } of row.cells) {
    const cell = addCell(div, text, "register " + roles[role]);
    if (life !== undefined) Object.assign(cell, { title: f.lives[life] }).dataset.life = life;
  }
  return div;
}

// touches reports whether a row reads or writes a tile, and does not just keep it.
const touches = (row, tile) => row.cells.some(cell => cell.life === tile && roles[cell.role] !== "kept");
