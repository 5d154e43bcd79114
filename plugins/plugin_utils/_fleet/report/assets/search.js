// Finds hosts by any part of a name, a serial number, an address or a place.

const MOST_FOUND = 12;

/** Pairs of what a text is, and the text. */
function namesOf(host) {
  const hardware = hardwareOf(host);
  const ofParts = (hardware?.parts ?? []).flatMap(({ kind, serial, address }) => [
    [`${kind.toUpperCase()} serial`, serial],
    [kind.toUpperCase(), address],
  ]);
  const names = [
    [null, host.name],
    ["serial", hardware?.serial],
    ["provider ID", host.providerId],
    ...ofParts,
    ...host.fabric.map((name) => ["switch", name]),
    ["domain", host.subDomain],
    ["domain", host.domain],
    ["rack", host.rack],
  ];
  return names.filter(([, text]) => text);
}

/** Made at the first search, so that the page opens sooner. A line to each name. */
function searchTextOf(host) {
  host.searchText ??= `\n${namesOf(host).map(([, text]) => text).join("\n")}\n`.toLowerCase();
  return host.searchText;
}

function showFound() {
  const wanted = byId("search").value.trim().toLowerCase();
  byId("found").hidden = !wanted;
  if (!wanted) return;
  // A host's whole name comes first, then any other whole name.
  const closeness = (host) => (host.name.toLowerCase() === wanted) + searchTextOf(host).includes(`\n${wanted}\n`);
  const byCloseness = groupBy(hosts.filter((host) => searchTextOf(host).includes(wanted)), closeness);
  const found = [2, 1, 0].flatMap((level) => byCloseness.get(level) ?? []);
  const links = found.slice(0, MOST_FOUND).map((host) => {
    const [kind, text] = namesOf(host).find(([, name]) => name.toLowerCase().includes(wanted));
    const reason = make("span", { class: "quiet" }, kind ? `${kind} ${text}` : healthOf(host));
    return make("a", { href: linkTo(host) }, glyph(host.health), make("b", {}, host.name), reason);
  });
  const count = found.length > links.length ? `The first ${links.length} of ${found.length} hosts` : null;
  const summary = found.length ? count : "No host matches.";
  fill(byId("found"), links, summary && make("p", { class: "quiet" }, summary));
}

function moveAmongFound(event) {
  const stops = [byId("search"), ...byId("found").querySelectorAll(":not([hidden]) > a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === stops[0]) stops[1]?.click();
  else return;
  event.preventDefault();
}
