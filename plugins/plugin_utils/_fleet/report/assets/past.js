// A host's standing with the schedulers, its work, and its past faults.

const standingsOf = (host) =>
  tables.standings[host.packed.standings].map(([scheduler, state, reason, work]) => ({
    scheduler, state, reason,
    work: work.map((number) => {
      const [id, name, owner, state, started] = tables.work[number];
      return { scheduler, id, name, owner, state, started };
    }),
  }));
const workOf = (host) => standingsOf(host).flatMap(({ work }) => work);

const timelines = new Map(data.timelines);
const timelineOf = (host) =>
  (timelines.get(host.name) ?? []).map(([start, end, texts]) => {
    const [check, message, cause, ...devices] = texts.map((number) => tables.texts[number]);
    return { start, end, check, message, cause, devices };
  });

function workTable(work) {
  const rows = work.map(({ scheduler, id, name, owner, state, started }) =>
    row([
      make("b", {}, `${scheduler === "Slurm" ? "job" : "pod"} ${id}`),
      state,
      make("div", { class: "prose" }, `${name}, of ${owner}`, started && ` · started ${age(started)} ago`),
    ]),
  );
  return table(["Work", "State", "Name and owner"], rows, "verdicts");
}

function timelineTable(faults) {
  const told = new Set([""]); // the latest fault gives the evidence for all that share it
  const rows = faults.map(({ start, end, check, message, cause, devices }) => {
    const more = [...devices.filter((device) => !message.includes(device)), !told.has(cause) && cause];
    told.add(cause);
    const lasted = end ? `lasted ${age(data.generated - (end - start))}` : "not resolved";
    const asides = make("p", { class: "quiet" }, [lasted, ...more].filter(Boolean).join(" · "));
    const when = [glyph(end ? "healthy" : "fault"), ` ${minute(start)}`];
    return row([when, check, make("div", { class: "prose" }, message, asides)]);
  });
  return table(["Began (UTC)", "Check", "Fault"], rows, "verdicts");
}
