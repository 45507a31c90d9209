// The overview: the functions of the file, by overhead.

function showOverview() {
  const overview = byId("overview");
  if (data.functions.length === 0) {
    add(overview, "p", data.empty);
    return;
  }
  const body = addTable(overview, ["function", "overhead", "of its cycles", "worst line"]);
  for (const f of data.functions) {
    const tr = add(body, "tr");
    add(add(tr, "td"), "a", f.name).href = linkTo({ f });
    add(tr, "td", f.figures.overhead);
    add(tr, "td", `${percent(f.figures.overheadShare)} of ${f.figures.cycles}`).style.whiteSpace = "nowrap";
    const worst = add(tr, "td"), line = f.source[f.worst[0]];
    if (!line?.findings) continue;
    add(worst, "a", line.where).href = linkTo({ f, ...choiceOfLine(f, f.worst[0]) });
    worst.append(` ${line.findings[0].what}: ${line.findings[0].why}.`);
    add(worst, "p", line.findings[0].advice, "advice");
  }
}
