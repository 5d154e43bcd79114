// Lists hardware changes, the latest first.

const CHANGES_PER_PAGE = 12;

function changeTable(listed) {
  const element = table(["Time (UTC)", "Host", "Change"], []);
  const rows = element.firstChild;
  rows.className = "changes";
  const more = pager(listed, CHANGES_PER_PAGE, ({ time, host, event, part, serial, detail }) => {
    const words = [make("b", {}, event), ` ${part} `, serial && make("code", {}, serial), " "];
    rows.append(row([minute(time), hostLink(host), [words, make("span", { class: "quiet" }, detail)]]));
  });
  return [element, more];
}

function showChanges() {
  const { value, min: first } = byId("since");
  const since = value > first ? value : first;
  const start = Date.parse(since) / 1000;
  const concernsShown = ({ host, origin }) => isShown(hostNamed.get(host)) || isShown(hostNamed.get(origin));
  const listed = changes.filter((change) => change.time >= start && concernsShown(change));
  fill(
    byId("change-list"),
    listed.length ? changeTable(listed) : make("p", { class: "empty" }, `No change since ${since}.`),
    value < first && make("p", { class: "quiet" }, `This report holds changes from ${first} on.`),
  );
  const members = new Set(listed.map((change) => hostNamed.get(change.host)).filter(Boolean));
  showCount(byId("changes"), listed.length, changes.length, [...members]);
}
