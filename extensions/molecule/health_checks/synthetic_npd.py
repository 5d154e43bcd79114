#!/usr/bin/python3
"""A synthetic Node Problem Detector. It runs its monitors' rules, and notes each exit code in /run/npd/CONDITION.

It also plays the API server, which accepts the token ``good``. As NPD 1.36 does, it reads its kubeconfig only as it
starts, stays up when it is refused, sends a first update without conditions, and logs a success only if told to.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit


def flag(name):
    return ",".join(word.partition("=")[2] for word in sys.argv if word.startswith(f"--{name}="))


def log(severity, source, text, level=0):
    if not level or f"{source}={level}" in flag("vmodule").split(","):
        print(f"{severity}{time.strftime('%m%d %H:%M:%S')}.000000       1 {source}.go:1] {text}", file=sys.stderr)


def read_kubeconfig():
    path = Path(parse_qs(urlsplit(flag("apiserver-override")).query)["auth"][0])
    if not path.exists():
        print(f"panic: stat {path}: no such file or directory\n\ngoroutine 1 [running]:", file=sys.stderr)
        sys.exit(2)
    config = json.loads(path.read_text())
    return config["clusters"][0]["cluster"]["server"], config["users"][0]["user"]["token"]


def update_conditions():
    if server:
        url = f"{server}/api/v1/nodes/{flag('hostname-override')}/status"
        status = "200 OK" if token == "good" else "401 Unauthorized"
        log("I", "round_trippers", f'"Response" verb="PATCH" url="{url}" status="{status}" milliseconds=1', 6)
        if token != "good":
            log("E", "manager", "failed to update node conditions: Unauthorized")


paths = filter(None, flag("config.custom-plugin-monitor").split(","))
rules = [(path, rule) for path in paths for rule in json.loads(Path(path).read_text())["rules"]]
if len(rules) > 1 and Path("/run/refuse-monitors").exists():
    sys.exit(2)
server, token = read_kubeconfig() if flag("apiserver-override") else (None, None)
if server and token != "good":
    log("E", "k8s_exporter", "Can't get node object: Unauthorized")
Path("/run/npd").mkdir(exist_ok=True)
update_conditions()
while True:
    for path, rule in rules:
        code = subprocess.call([rule["path"], *rule["args"]], stdout=subprocess.DEVNULL)
        Path("/run/npd", rule["condition"]).write_text(f"{code}\n")
        log("I", "custom_plugin_monitor", f"Receive new plugin result for {path}: {{ExitStatus:{code}}}", 3)
    update_conditions()
    time.sleep(4)
