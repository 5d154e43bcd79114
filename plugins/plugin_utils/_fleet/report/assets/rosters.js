// Trims the schedulers' lists to the hosts that are shown.

const LINES_IN_SIGHT = 3;
const LONGEST_HOSTLIST = 48; // as in items.html

const rosters = [...document.querySelectorAll("#service .items > li")].map((card) => ({
  card,
  lines: [...card.querySelectorAll(".variants li")],
}));
const shownIn = ({ dataset }) => hostsIn(dataset.hosts).filter(isShown);

function showRosters() {
  for (const { card, lines } of rosters) {
    const [members, kept] = [shownIn(card), lines.filter((line) => shownIn(line).length)];
    const title = card.querySelector("b").textContent;
    fill(card.querySelector(".host-count"), countButton(counted(members.length, "host"), title, members));
    const jobCount = card.querySelector(".line-count");
    jobCount?.replaceChildren(kept.length);
    // A job keeps all its faulty hosts, since its checks are those of all of them.
    for (const line of kept) fill(line.querySelector(".who"), who(jobCount ? hostsIn(line.dataset.hosts) : shownIn(line)));
    if (card.querySelector("dl")) fill(card.querySelector("dl"), hostlists("Hosts", members));
    const [first, rest] = [kept.slice(0, LINES_IN_SIGHT), kept.slice(LINES_IN_SIGHT)];
    const more = rest.length > 0 && make("details", {}, make("summary", {}, `${rest.length} more`), lineList(rest));
    fill(card.querySelector(".lines"), lineList(first), more);
  }
}

const lineList = (lines) => make("ul", { class: "variants" }, lines);

/** A long hostlist would bury the words beside it. */
function who(members) {
  if (members.length === 1) return hostLink(members[0].name);
  const hostlist = fold(members.map((host) => host.name));
  if (hostlist.length <= LONGEST_HOSTLIST) return make("code", {}, hostlist);
  return countButton(counted(members.length, "host"), "these hosts", members);
}
