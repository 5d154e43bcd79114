"""Synthetic output of the presets' tools, laid out by the format strings and JSON keys in their sources."""

import json

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.active.definition import read_tests


def declared(**keys):
    return read_tests({"it": keys}, "tests")["it"]


def nccl_table(rows=((1 << 30, 401.5, 0), (8 << 30, 478.25, 0)), ranks=8, footer=True, tail=""):
    """Each row is a size, a bus bandwidth and a count of wrong values in place."""
    lines = [f"#  Rank {rank:2} Group  0 Pid   4242 on n1 device {rank:2} [0000:18:00] H100" for rank in range(ranks)]
    lines.append(f"#  size  count  type  redop  root{'  time  algbw  busbw  #wrong' * 2}{tail and '  timestamp'}")
    for size, bandwidth, wrong in rows:
        halves = f"  31456  273.08  {bandwidth:6}  0  31460  273.04  222.22  {wrong:6g}"
        lines.append(f"{size:12}  {size // 4:12}     float     sum      -1{halves}{tail}")
    if footer:
        lines.append(f"# Out of bounds values : {'1 FAILED' if any(row[2] for row in rows) else '0 OK'}")
        lines.append("# Avg bus bandwidth    : 99.9 ")
    return "\n".join(lines) + "\n"


def perftest_table(unit="Gb/sec", average="391.27"):
    return (
        f"{'-' * 87}\n #bytes     #iterations    BW peak[{unit}]    BW average[{unit}]   MsgRate[Mpps]\n"
        f" 1048576    279864           0.00               {average}\t\t     0.046643\n{'-' * 87}\n"
    )


IPERF3_REPORT = json.dumps({"end": {"sum_sent": {"bits_per_second": 9e9}, "sum_received": {"bits_per_second": 8e9}}})


def dcgm_error(text, code=58):
    return {"warning": text, "error_id": code, "error_category": 10, "error_severity": 2}


def dcgm_report(release, statuses=("Pass", "Pass"), error=None, of_no_gpu=None):
    """One test of the GPUs' memory. ``error`` goes to those that fail."""
    results = [{"status": each, **({"warnings": [error]} if each == "Fail" and error else {})} for each in statuses]
    test = {"name": "memory", "results": results}
    software = {"category": "Deployment", "tests": [{"name": "software", "results": [{"status": "Pass"}]}]}
    body = {"test_categories": [software, {"category": "Hardware", "tests": [test]}]}
    serials = {gpu: f"165000000000{gpu}" for gpu in range(len(statuses))}
    for gpu, result in enumerate(results):
        entity = {"entity_group": "GPU", "entity_group_id": 1, "entity_id": gpu}
        result.update({"gpu_id": str(gpu)} if release == 3 else entity)
    if release == 3:
        return json.dumps({"DCGM GPU Diagnostic": body, "GPU Device Serials": serials, "version": "3.3.9"})
    errors = [*(each for result in results for each in result.get("warnings", ())), *filter(None, [of_no_gpu])]
    test["test_summary"] = {"status": "Fail", "warnings": errors} if errors else {"status": statuses[0]}
    entities = [{"entity_id": gpu, "serial_num": serial, "device_id": "2330"} for gpu, serial in serials.items()]
    groups = [{"entity_group": "GPU", "entity_group_id": 1, "entities": entities}]
    return json.dumps({"DCGM Diagnostic": body, "entity_groups": groups, "metadata": {"version": "4.6.0"}})
