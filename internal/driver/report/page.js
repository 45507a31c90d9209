"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const roles = ["idle", "kept", "read", "written", "shaped", "same-shaped"];
let shown; // the function, with the elements of its rows and lines

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function showChart(f) {
  const head = add(add(byId("chart"), "thead"), "tr"), body = add(byId("chart"), "tbody");
  add(head, "th").colSpan = 2;
  for (let r = 0; r < 8; r++) add(head, "th", "tmm" + r, "register");
  add(head, "th");
  return f.rows.map((row, index) => {
    if (row.heading) add(add(body, "tr"), "th", row.heading).colSpan = 11;
    const tr = add(body, "tr", "", row.kind);
    tr.dataset.row = index;
    add(tr, "td", row.where);
    add(tr, "td", row.operation);
    for (const { role = 0, value, shape } of row.cells) {
      const text = { read: "\u2022", written: value, shaped: shape, "same-shaped": "=" }[roles[role]];
      const td = add(tr, "td", text, "register " + roles[role]);
      if (value) Object.assign(td, { title: shape ? `${value}: ${shape}` : value }).dataset.value = value;
    }
    add(tr, "td", row.reason);
    return tr;
  });
}

// valueOf(name, line, isResult) says which value a register stands for, if any.
function showListing(pane, lines, valueOf) {
  return lines.map((line, index) => {
    const div = add(pane, "div");
    line.split(/([%$][\w.]+)/).forEach((part, i) => {
      const value = i % 2 && valueOf(part, index, i === 1 && line.trimStart().startsWith(part));
      if (value) add(div, "span", part).dataset.value = value;
      else div.append(part);
    });
    return div;
  });
}

function showTable(rows) {
  const table = add(byId("tables"), "table");
  rows.forEach((cells, i) => {
    const tr = add(table, "tr");
    for (const text of cells) add(tr, i ? "td" : "th", text);
  });
}

function show(f) {
  for (const id of ["chart", "tables", "input", "output"]) byId(id).replaceChildren();
  byId("summary").textContent = f.summary;
  f.tables.filter(rows => rows.length > 1).forEach(showTable);

  const values = new Map(Object.entries(f.values)), rowOfLine = new Map(f.rows.map(row => [row.output, row]));
  for (const row of f.rows) for (const { value } of row.cells) if (value) values.set(value, value);
  const input = showListing(byId("input"), f.input, name => values.get(name));
  const output = showListing(byId("output"), f.output, (name, line, isResult) => {
    const row = rowOfLine.get(line), cell = name.startsWith("$tmm") && row?.cells[name.slice(4)];
    if (!cell) return undefined;
    // A dot product reads its accumulator from the register that it writes.
    return isResult || roles[cell.role] !== "written" ? cell.value : row.accumulator;
  });
  f.rows.forEach((row, index) => {
    output[row.output].className = row.kind;
    output[row.output].dataset.row = index;
    if (row.kind === "own") input[row.input].dataset.row = index;
  });
  shown = { f, rows: showChart(f), input, output };
}

function mark(className, elements) {
  for (const element of document.querySelectorAll("." + className)) element.classList.remove(className);
  for (const element of elements) element.classList.add(className);
}

document.addEventListener("click", ({ target }) => {
  const { value } = target.dataset, clicked = target.closest("[data-row]");
  if (value) {
    const life = document.querySelectorAll(`[data-value="${CSS.escape(value)}"]`);
    mark("lit", target.classList.contains("lit") ? [] : life);
  }
  if (clicked) {
    const index = clicked.dataset.row, row = shown.f.rows[index];
    const places = [shown.rows[index], shown.input[row.input], shown.output[row.output]];
    mark("chosen", places);
    for (const place of places) {
      const pane = place.closest(".pane"), frame = pane.getBoundingClientRect();
      if (place !== clicked) pane.scrollTop += place.getBoundingClientRect().top - frame.top - frame.height / 2;
    }
  }
});

document.title = data.title + " - " + document.title;
byId("title").textContent = data.title;
for (const f of data.functions) add(byId("functions"), "option", f.name);
byId("functions").addEventListener("change", ({ target }) => show(data.functions[target.selectedIndex]));
byId("functions").hidden = data.functions.length === 0;
if (data.functions.length > 0) show(data.functions[0]);
