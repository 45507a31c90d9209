// The chart of rows against registers.

const roles = ["idle", "kept", "read", "written", "shaped", "same-shaped"];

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
  for (const { word, meaning } of f.terms) {
    add(byId("terms"), "b", word);
    byId("terms").append(` ${meaning} `);
  }
  const parent = chunker(byId("rows"), "rowgroup");
  let reason;
  return f.rows.map((row, index) => {
    if (row.heading) addCell(Object.assign(add(parent(), "div", "", "heading"), { role: "row" }), row.heading, "", "rowheader");
    // A reason stands above its row, and holds for the rows below until the next reason or heading.
    if (row.heading) reason = undefined;
    const hasReason = Boolean(row.reason) && row.reason !== reason;
    if (hasReason) reason = row.reason;
    return addRow(parent(), f, index, hasReason);
  });
}

// A long shape takes a line for its rows and one for its bytes.
const foldShape = shape => (shape.length > 10 ? shape.replace(/^(\[.*?\]|\d+)x(?=[[\d])/, "$1x\n") : shape);

function addRow(parent, f, index, hasReason) {
  const row = f.rows[index], div = add(parent, "div", "", `row ${row.kind}${row.cold ? " cold" : ""}`);
  Object.assign(div, { id: "row-" + index, role: "row" }).dataset.row = index;
  if (hasReason) {
    addCell(div, row.reason, "reason");
  }
  addCell(div, String(f.source[row.line].number), "number");
  const operation = addCell(div, row.operation);
  if (row.reason) operation.title = row.reason;
  for (const { role = 0, text, life } of row.cells) {
    const cell = addCell(div, roles[role] === "shaped" ? foldShape(text) : text, "register " + roles[role]);
    if (life !== undefined) Object.assign(cell, { title: f.lives[life] }).dataset.life = life;
  }
  return div;
}

// touches reports whether a row reads or writes a tile, and does not just keep it.
const touches = (row, tile) => row.cells.some(cell => cell.life === tile && roles[cell.role] !== "kept");
