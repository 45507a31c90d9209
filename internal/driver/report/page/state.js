// The state of the page is in its URL, such as #function=kernel&line=7&row=12&tile=3&tab=input.

const data = JSON.parse(byId("data").textContent);
const tabs = ["registers", "loops", "input", "output"];

// A state has f, a function of the data, unless it is the overview. Its line, row and tile index that function's
// source, rows and lives, and are undefined if none is chosen.
function readState() {
  const params = new URLSearchParams(location.hash.slice(1));
  const only = data.functions.length === 1 && !params.has("overview") ? data.functions[0] : undefined;
  const f = data.functions.find(f => f.symbol === params.get("function")) ?? only;
  if (!f) return {};
  const index = (name, list) => (/^\d+$/.test(params.get(name)) && params.get(name) < list.length ? Number(params.get(name)) : undefined);
  const tab = tabs.find(tab => tab === params.get("tab"));
  return { f, line: index("line", f.source), row: index("row", f.rows), tile: index("tile", f.lives), tab };
}

function linkTo({ f, ...choices }) {
  if (!f) return "#overview";
  const chosen = Object.entries(choices).filter(([, value]) => value !== undefined);
  return "#" + new URLSearchParams([["function", f.symbol], ...chosen]);
}

// choiceOfLine chooses a line and its first row, or its first row of overhead if it has any.
function choiceOfLine(f, line) {
  const isOverhead = row => row.reason && row.kind !== "call";
  const rows = [f.rows.findIndex(row => row.line === line && isOverhead(row)), f.rows.findIndex(row => row.line === line)];
  return { line, row: rows.find(row => row >= 0) };
}

const choiceOfRow = (f, row) => ({ row, line: f.rows[row].line });
