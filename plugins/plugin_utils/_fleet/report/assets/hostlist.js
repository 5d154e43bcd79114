// Reads Slurm's hostlist notation, as hostlist.py does.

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

/** A job's hostlist has Slurm's names, which may differ from the inventory's or lack their DNS domain. */
function matchHostlist(text) {
  const known = new Map([
    ...groupBy(hosts, (host) => host.name.split(".")[0]),
    ...data.slurmNames.map(([name, number]) => [name, [hosts[number]]]),
    ...hosts.map((host) => [host.name, [host]]),
  ]);
  const names = [...new Set(expand(text))];
  return {
    matched: new Set(names.flatMap((name) => known.get(name) ?? [])),
    strangers: names.filter((name) => !known.has(name)),
  };
}
