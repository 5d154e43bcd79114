#!/usr/bin/python3
"""A synthetic Node Problem Detector. It runs its monitors' rules, and notes each exit code in /run/npd/CONDITION."""

import json
import subprocess
import sys
import time
from pathlib import Path

FLAG = "--config.custom-plugin-monitor="

paths = [path for word in sys.argv if word.startswith(FLAG) for path in word.removeprefix(FLAG).split(",")]
rules = [rule for path in paths for rule in json.loads(Path(path).read_text())["rules"]]
if len(rules) > 1 and Path("/run/refuse-monitors").exists():
    sys.exit(2)
Path("/run/npd").mkdir(exist_ok=True)
while True:
    for rule in rules:
        code = subprocess.call([rule["path"], *rule["args"]], stdout=subprocess.DEVNULL)
        Path("/run/npd", rule["condition"]).write_text(f"{code}\n")
    time.sleep(4)
