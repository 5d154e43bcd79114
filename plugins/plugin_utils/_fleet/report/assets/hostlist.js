// Reads and writes Slurm's hostlist notation, as hostlist.py does.

const MOST_NAMES = 200_000;

class HostlistError extends Error {}

function expand(text) {
  let names = [];
  for (const term of text.match(/(?:[^\s,[]+|\[[^[\]]*\]?)+/g) ?? []) {
    let found = [""];
    // The pieces are text and the insides of brackets, in turn.
    term.split(/\[([^[\]]*)\]/).forEach((piece, position) => {
      if (/[[\]]/.test(piece)) throw new HostlistError("brackets must come in pairs");
      const endings = position % 2 ? numbersIn(piece) : [piece];
      checkCount(names.length + found.length * endings.length);
      found = found.flatMap((start) => endings.map((ending) => start + ending));
    });
    names = names.concat(found);
  }
  return names;
}

function numbersIn(brackets) {
  const numbers = [];
  for (const range of brackets.split(",")) {
    const [, first, last = first] = range.match(/^(\d+)(?:-(\d+))?$/) ?? [];
    if (!first || BigInt(last) < BigInt(first)) throw new HostlistError("brackets hold rising numbers, as in n[1-3,7]");
    checkCount(numbers.length + Number(BigInt(last) - BigInt(first)));
    for (let number = BigInt(first); number <= BigInt(last); number++) {
      numbers.push(String(number).padStart(first.length, "0"));
    }
  }
  return numbers;
}

function checkCount(count) {
  if (count > MOST_NAMES) throw new HostlistError(`it has more than ${MOST_NAMES} names`);
}

function fold(names) {
  const runs = [];
  for (const name of [...names].sort(naturally)) {
    const [, stem, digits] = name.match(/^([\w.:+@-]*?)(?<!\d)(\d{1,19})$/) ?? [];
    if (!digits || runs.at(-1)?.stem !== stem) runs.push({ stem, name, ranges: [] });
    if (!digits) continue;
    const range = runs.at(-1).ranges.at(-1);
    // The lower bound sets a range's zero padding, so 9 is followed by 10, but 1 not by 02.
    if (range && digits === String(BigInt(range.last) + 1n).padStart(range.first.length, "0")) range.last = digits;
    else runs.at(-1).ranges.push({ first: digits, last: digits });
  }
  const terms = runs.map(({ stem, name, ranges }) => {
    const numbers = ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(",");
    return /[,-]/.test(numbers) ? `${stem}[${numbers}]` : name;
  });
  return terms.join(",");
}

/** A job's hostlist has Slurm's names, which may differ from the inventory's or lack their DNS domain. */
function matchHostlist(text) {
  const known = new Map([
    ...groupBy(hosts, (host) => host.name.split(".")[0]),
    ...hosts.map((host) => [host.slurmName, [host]]),
    ...hosts.map((host) => [host.name, [host]]),
  ]);
  const names = [...new Set(expand(text))];
  return {
    matched: new Set(names.flatMap((name) => known.get(name) ?? [])),
    strangers: names.filter((name) => !known.has(name)),
  };
}
