// Arranges hosts as trees of groups. A group has a name, a note, all its hosts, and perhaps children.

const FEW_BLOCKS = 16; // a longer list is paged, so the sick come first

/** `pathOf` gives a host's groups from the widest, each as a name and a note. */
function nest(members, pathOf, otherwise, depth = 0) {
  const byName = groupBy(members, (host) => pathOf(host)[depth]?.[0]);
  if (depth && byName.size === 1 && byName.has(undefined)) return null;
  const groups = [...byName].map(([name, hosts]) => {
    if (name === undefined) return { name: depth ? "others" : otherwise, hosts, isRest: true };
    return { name, note: pathOf(hosts[0])[depth][1], hosts, children: nest(hosts, pathOf, otherwise, depth + 1) };
  });
  return sickFirst(groups.sort((a, b) => Boolean(a.isRest) - Boolean(b.isRest) || naturally(a.name, b.name)));
}

/** By the most pressing host, then by how many are like it. */
function sickFirst(groups) {
  const ranked = groups.map((group) => {
    const ranks = group.hosts.map(rankOf);
    const worst = ranks.reduce((a, b) => Math.min(a, b), STATES.length - 1);
    return { group, worst, count: worst < STATES.length - 1 ? ranks.filter((rank) => rank === worst).length : 0 };
  });
  return ranked.sort((a, b) => a.worst - b.worst || b.count - a.count).map(({ group }) => group);
}

const noteOnTier = (host, tier) => (tier ? `tier ${tier}` : isInLeafGroup(host) ? "leaf group" : null);
const switchPath = (host) => (host.path ??= host.fabric.map((name, tier) => [name, noteOnTier(host, tier)]).reverse());
const pathOfNames = (...names) => names.filter(Boolean).map((name) => [name]);

const bySwitch = (members) => nest(members, switchPath, "no known switch");
const byDomain = (members) => nest(members, (host) => pathOfNames(host.domain, host.subDomain), "no domain");
const byRack = (members) => nest(members, (host) => pathOfNames(host.rack), "no known rack");

/** Slurm groups blocks by position alone: each size takes a run of them. */
function byBlock({ sizes: [base, ...larger], blocks }) {
  let groups = blocks.map((block, position) => ({ ...blockGroup(block, base), first: position, last: position }));
  for (const size of larger) {
    groups = [...groupBy(groups, (group) => Math.floor((group.first * base) / size)).values()].map((run) => {
      const [first, last] = [run[0].first, run.at(-1).last];
      const note = first === last ? `block ${first + 1}` : `blocks ${first + 1}–${last + 1}`;
      const hosts = run.flatMap((group) => group.hosts);
      return { name: `size ${size}`, note, hosts, children: worthDrawing(run), first, last };
    });
  }
  return worthDrawing(groups);
}

function worthDrawing(groups) {
  const isNarrowed = view.narrowed || data.isNarrowed;
  const kept = groups.filter((group) => !isNarrowed || group.hosts.length || group.isPlaceholder);
  return kept.length > FEW_BLOCKS ? sickFirst(kept) : kept;
}

/** A member is a host's number, or the name of one that the report lacks. */
function blockGroup([name, owner, members], size) {
  const isDrawn = (member) => typeof member === "number" && isShown(hosts[member]);
  const fillers = () => [
    ...members
      .filter((member) => !isDrawn(member))
      .map((member) => make("i", { class: "cell outside", title: `${hosts[member]?.name ?? member}: not shown` })),
    ...Array.from({ length: size - members.length }, () => make("i", { class: "cell vacant", title: "vacant" })),
  ];
  const isPlaceholder = !members.length;
  const note = isPlaceholder ? `placeholder${owner ? ` for ${owner}` : ""}` : owner;
  return { name, note, hosts: members.filter(isDrawn).map((number) => hosts[number]), fillers, isPlaceholder };
}
