// The keys. Tab moves between the panes; within one, the arrows move the selection.

// moveIn returns the index in a list that a key leads to, or undefined if it is no such key.
function moveIn(length, index, key) {
  const page = 10, from = index ?? -1;
  const to = { ArrowUp: from - 1, ArrowDown: from + 1, PageUp: from - page, PageDown: from + page, Home: 0, End: length - 1 }[key];
  return to === undefined || length === 0 ? undefined : Math.min(Math.max(to, 0), length - 1);
}

// nextTile returns the tile to the left or the right of the chosen one in a row.
function nextTile(row, tile, key) {
  const tiles = [...new Set(row.cells.map(cell => cell.life))].filter(life => life !== undefined), at = tiles.indexOf(tile);
  return key === "ArrowRight" ? tiles[(at + 1) % tiles.length] : tiles.at(Math.max(at, 0) - 1);
}

// choiceOfKey returns what a key in a pane chooses, or undefined if it means nothing there.
function choiceOfKey(pane, key, { f, line, row, tile }) {
  if (key === "Escape") return { line: undefined, row: undefined, tile: undefined };
  if (pane === "worst" || pane === "source") {
    const lines = pane === "worst" ? [...shown.cards.keys()] : [...f.source.keys()];
    const to = moveIn(lines.length, lines.indexOf(line), key);
    return to === undefined ? undefined : choiceOfLine(f, lines[to]);
  }
  if (!["chart", "input", "output"].includes(pane) || f.rows.length === 0) return undefined;
  const current = f.rows[row ?? 0];
  if (key === "ArrowLeft" || key === "ArrowRight") return { ...choiceOfRow(f, row ?? 0), tile: nextTile(current, tile, key) };
  if (key === "Enter" || key === " ") {
    const own = ["written", "read"].map(role => current.cells.find(cell => roles[cell.role] === role)?.life).find(life => life !== undefined);
    return { ...choiceOfRow(f, row ?? 0), tile: own === tile ? undefined : own };
  }
  const to = moveIn(f.rows.length, row, key);
  return to === undefined ? undefined : choiceOfRow(f, to);
}

function onKey(event) {
  if (!state.f || event.ctrlKey || event.altKey || event.metaKey) return;
  const pane = event.target.closest("#worst, #source, #chart, #input, #output")?.id, choice = choiceOfKey(pane, event.key, state);
  if (!choice) return;
  event.preventDefault();
  choose(choice, { replace: event.key !== "Escape" });
  if (pane === "worst") shown.cards.get(state.line)?.focus();
}
