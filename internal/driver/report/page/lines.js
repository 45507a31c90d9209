// The source with the cost of each line, the worst lines with their findings, and the loops.

// showSource returns the element of each line.
function showSource(f) {
  const parent = chunker(byId("source"), "group");
  return f.source.map((line, index) => {
    if (line.heading) add(parent(), "div", line.heading, "heading").role = "presentation";
    const div = add(parent(), "div", "", line.cold ? "line cold" : "line");
    Object.assign(div, { id: "line-" + index, role: "option" }).dataset.line = index;
    if (line.figures) setShares(div, line.figures);
    add(div, "span", line.figures?.cycles);
    add(div, "span", line.findings ? line.figures.overhead : "");
    add(div, "span", String(line.number));
    add(div, "span", line.text);
    return div;
  });
}

// showWorst returns the card of each line that has one, by its index in the source.
function showWorst(f) {
  const mostCards = 100, cards = new Map();
  for (const index of f.worst.slice(0, mostCards)) {
    const line = f.source[index], card = add(byId("worst"), "a", "", "card"), title = add(card, "p");
    Object.assign(card, { href: linkTo({ f, line: index }), tabIndex: cards.size === 0 ? 0 : -1 }).dataset.line = index;
    add(title, "b", line.where);
    add(title, "span", line.figures.cycles + (line.findings ? `, overhead ${line.figures.overhead}` : ""));
    setShares(add(card, "div", "", "bar"), line.figures);
    add(card, "code", line.text.trim());
    for (const finding of line.findings ?? []) {
      add(card, "p", `${finding.what}: ${finding.why}.`, "finding");
      add(card, "p", finding.advice, "advice");
    }
    cards.set(index, card);
  }
  if (f.worst.length > mostCards) add(byId("worst"), "p", `The source shows ${f.worst.length - mostCards} more.`, "note");
  if (f.note) add(byId("worst"), "p", f.note, "note");
  return cards;
}

function showLoops(f) {
  const [headings, ...loops] = f.loops;
  if (loops.length === 0) {
    add(byId("loops"), "p", "No loop has tile instructions.");
    return;
  }
  const body = addTable(byId("loops"), headings);
  for (const cells of loops) {
    const tr = add(body, "tr");
    for (const text of cells) add(tr, "td", text);
  }
  add(byId("loops"), "p", "Trips are for each start of a loop, and its figures include its inner loops. Cycles per trip add up the instructions. " +
    "In the timed figures loads, stores and dot products run side by side; it is not known whether the hardware renames tile registers.");
}
