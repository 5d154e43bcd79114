// Unpacks what page_data.py wrote. Names are keys of maps, never of objects, since a host may be called __proto__.

const data = JSON.parse(byId("data").textContent);
const { tables } = data;
const STATES = Object.keys(data.states); // from the most pressing

const outliersOf = groupBy(
  data.outliers.map(([host, what, devices, value, usual, peers]) => ({ host, what, devices, value, usual, peers })),
  (outlier) => outlier.host,
);

const changes = data.changes.map(([time, serial, texts]) => {
  const [host, origin, event, part, detail] = texts.map((number) => tables.texts[number]);
  return { time, host, origin, event, part, serial, detail };
});

const hosts = data.hosts.map((packed) => {
  const [name, health, isStale, place, seen, checked, silentSince, providerId, hardware, ...shared] = packed;
  const [fabric, domain, subDomain, rack] = tables.places[place];
  const [labels, checks, affinity] = shared;
  return {
    name, health, isStale, fabric, domain, subDomain, rack, seen, checked, silentSince, providerId,
    packed: { hardware, labels, checks, affinity },
  };
});
const hostNamed = new Map(hosts.map((host) => [host.name, host]));

/** What the reader has asked for: sets of hosts, or null. */
const view = { narrowed: null, chosen: null, exposed: null };
const isShown = (host) => !view.narrowed || view.narrowed.has(host);

function hardwareOf(host) {
  if (!host.packed.hardware) return null;
  const [model, serial, serials] = host.packed.hardware;
  const [description, machine, processor, bios, unknown, partNumbers] = tables.models[model];
  const parts = partNumbers.map((number, slot) => {
    const [kind, address, name, product, firmware, driver, usable, link, rate, width, numa] = tables.parts[number];
    return { kind, address, name, product, firmware, driver, usable, link, rate, width, numa, serial: serials[slot] };
  });
  return { description, machine, serial, processor, bios, unknown, parts };
}

function verdictsOf(host) {
  return tables.checks[host.packed.checks].map((number) => {
    const [check, status, message, action, mode, since, devices = [], codes = []] = tables.verdicts[number];
    return { check, status, message, action, mode, since, devices, codes };
  });
}

const labelsOf = (host) => host.packed.labels.flatMap((run) => tables.labels[run]);
const affinityOf = (host) => tables.affinities[host.packed.affinity].map(([gpu, nics]) => [gpu, new Map(nics)]);

/** As times.py words it, and counted from when the report was made. */
function age(seconds) {
  const minutes = Math.max(0, Math.floor((data.generated - seconds) / 60));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

function healthOf(host) {
  const recorded = host.checked ?? host.seen;
  const words = [host.health];
  if (host.silentSince) words.push(`silent for ${age(host.silentSince)}`);
  if (host.isStale && host.health !== "stale") words.push("stale");
  if (!recorded) words.push("never seen");
  else if (host.isStale || host.health === "stale") words.push(`recorded ${age(recorded)} ago`);
  return words.join(", ");
}

const linkTo = (host) => `#${new URLSearchParams({ host: host.name })}`;
const hostLink = (name) => (hostNamed.has(name) ? make("a", { href: linkTo({ name }) }, name) : name);
