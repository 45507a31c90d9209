// Keeps the page in step with its state.

let state = {};
let shown; // the function whose elements there are, with those elements

function showFunction(f) {
  for (const id of ["worst", "source", "rows", "terms", "loops", "input", "output"]) {
    byId(id).replaceChildren();
    byId(id).scrollTop = 0;
  }
  shown = { f, lines: showSource(f), cards: showWorst(f), rows: showChart(f) };
  showLoops(f);
}

function showTab(chosen) {
  for (const link of document.querySelectorAll("[data-tab]")) {
    const { tab } = link.dataset;
    link.href = linkTo({ ...state, tab });
    link.ariaCurrent = tab === chosen ? "page" : null;
    byId(tab).hidden = tab !== chosen;
  }
  if (chosen === "input" || chosen === "output") shown[chosen] ??= showListing(shown.f, chosen);
}

function showSelection({ f, line, row, tile }) {
  const { lines, cards, rows, input, output } = shown;
  const chosen = [lines[line], cards.get(line), rows[row], input?.[f.rows[row]?.input], output?.[f.rows[row]?.output]];
  mark("chosen", chosen);
  mark("on-line", rows.filter((_, index) => f.rows[index].line === line));
  const uses = tile === undefined ? [] : f.rows.filter(row => touches(row, tile));
  mark("lit", [...document.querySelectorAll(`[data-life="${tile}"]`), ...uses.flatMap(row => [lines[row.line], output?.[row.output]])]);
  byId("source").setAttribute("aria-activedescendant", lines[line]?.id ?? "");
  byId("chart").setAttribute("aria-activedescendant", rows[row]?.id ?? "");
  byId("status").textContent = tile === undefined
    ? "Click a tile to follow it. Keys: \u2191 \u2193 row, \u2190 \u2192 tile, Esc clears."
    : `Following ${f.lives[tile]}: ${uses.length} instructions. Esc clears.`;
  chosen.forEach(reveal);
}

function render(next) {
  state = next;
  const { f } = state, isNew = f && shown?.f !== f;
  byId("overview").hidden = Boolean(f);
  byId("function").hidden = !f;
  byId("functions").selectedIndex = data.functions.indexOf(f) + 1;
  document.title = [f?.name, data.title, "tilecfg explain"].filter(Boolean).join(" - ");
  byId("summary").textContent = f ? `${f.summary}\n${f.timing}` : data.functions.length > 0 ? "The functions by overhead, in modelled cycles per call." : "";
  if (!f) return;
  if (isNew) showFunction(f);
  showTab(state.tab ?? tabs[0]);
  if (isNew && state.line === undefined && f.worst.length > 0) {
    const { line, row } = choiceOfLine(f, f.worst[0]);
    [shown.lines[line], shown.rows[row]].forEach(reveal);
  }
  showSelection(state);
}

// choose changes some of the state. A run of keys replaces its entry in the history, so that Back does not retrace it.
function choose(choice, { replace = false } = {}) {
  render({ ...state, ...choice });
  if (linkTo(state) !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", linkTo(state));
}

function onClick(event) {
  const find = name => event.target.closest(`[data-${name}]`)?.dataset[name];
  const [life, row, line] = ["life", "row", "line"].map(find);
  if ((life ?? row ?? line) === undefined || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  choose({
    ...(line !== undefined && choiceOfLine(state.f, Number(line))),
    ...(row !== undefined && choiceOfRow(state.f, Number(row))),
    ...(life !== undefined && { tile: Number(life) === state.tile ? undefined : Number(life) }),
  });
}

byId("title").textContent = data.title;
for (const name of ["All functions", ...data.functions.map(f => f.name)]) add(byId("functions"), "option", name);
byId("functions").hidden = data.functions.length === 0;
byId("functions").addEventListener("change", ({ target }) => (location.hash = linkTo({ f: data.functions[target.selectedIndex - 1] })));
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
// A page that is restored must not keep a choice of the menu that its URL does not have.
for (const type of ["hashchange", "pageshow"]) addEventListener(type, () => render(readState()));
showRuler();
showOverview();
render(readState());
