"""Damages valid input at random, with a fixed seed. ``RACKWISE_EFFORT=50`` tries fifty times as many examples."""

import json
import os
import random
import re
import traceback

from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError

EFFORT = int(os.environ.get("RACKWISE_EFFORT", "1"))
REPEATS = 5000  # Python's int() takes 4,300 digits

NUMBERS = ["0", "-1", "1.5", "1e999", "nan", "\u00b2", "\u0663", "9" * 18, "9" * 400, "9" * REPEATS, "0-99999999"]
PIECES = [*"[]{}<>()\"',;:.&*!#=|%/-\n\r\t\0\\ \x85é", "", "n1", "l1", "<<", "*top", "N/A", "[" * 2000, '"\\ud800"']
TEXTS = ["", " ", "x", "n1", "a\nb", "\ud800", "{{ 1 }}", "0001-01-01T00:00:00+00:00", "9999-12-31T23:59:59+00:00"]
JSON_VALUES = (
    *(None, True, False, 0, -1, 1, 1.5, 10**17, 10**400, float("nan"), float("inf")),
    *(*TEXTS, "9" * REPEATS),
    *([], [[]], [None], ["x", 1], [{}], {}, {"id": []}, {"name": "x"}, json.loads("[" * 600 + "]" * 600)),
)


def examples(seed, count, values=JSON_VALUES):
    """``count`` damaged copies of a text, or of JSON data."""
    rng = random.Random(0)
    for __ in range(count * EFFORT):
        yield damaged_text(seed, rng) if isinstance(seed, str) else damaged_data(seed, rng, values)


def damaged_text(text, rng):
    if text.startswith(("{", '[{"')) and rng.random() < 0.7:
        try:
            return json.dumps(damaged_data(json.loads(text), rng))
        except ValueError:
            pass
    tokens = re.findall(r"[0-9]+|[^\W0-9]+|\W", text) or [""]
    numbers = [index for index, token in enumerate(tokens) if token.isdigit()]
    for __ in range(rng.choice([1, 1, 2, 3])):
        at, kind = rng.randrange(len(tokens)), rng.random()
        if kind < 0.35 and numbers:
            odd = rng.choice(NUMBERS)
            for index in rng.sample(numbers, min(len(numbers), rng.choice([1, 1, 20]))):
                tokens[index] = odd
        elif kind < 0.8:
            tokens[at] = rng.choice(rng.choice([PIECES, tokens]))
        elif kind < 0.9:
            tokens[at] = "".join(tokens[at : at + rng.randint(1, 6)])[:20] * REPEATS
        else:
            return "".join(tokens[:at])
    return "".join(tokens)


def damaged_data(data, rng, values=JSON_VALUES):
    """One value or key, at any depth, is replaced or removed."""

    def along(value, path):
        if not path:
            is_edited = isinstance(value, str) and rng.random() < 0.4
            return damaged_text(value, rng) if is_edited else rng.choice(values)
        copy, kind = value.copy(), rng.random() if len(path) == 1 else 1
        if kind < 0.1:
            del copy[path[0]]
        elif kind < 0.2 and isinstance(copy, dict):
            copy[rng.choice(TEXTS + NUMBERS)] = copy.pop(path[0])
        elif kind < 0.2:
            copy.append(copy[path[0]])
        else:
            copy[path[0]] = along(value[path[0]], path[1:])
        return copy

    return along(data, rng.choice(list(_paths(data))))


def _paths(value, path=()):
    yield path
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _paths(value[key], (*path, key))


def refusals(read, seed, damaged, allowed=RackwiseError):
    """The messages with which ``read`` refuses examples. It must take the seed, and raise nothing else."""
    read(seed)
    messages, crashes = [], {}
    for number, example in enumerate(damaged):
        try:
            read(example)
        except allowed as error:
            messages.append(str(error))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [
                f"{os.path.basename(each.filename)}:{each.lineno}" for each in frames if "/plugins/" in each.filename
            ]
            crashes.setdefault(" ".join(ours[-2:]), f"example {number}: {error!r:.200}")
    assert not crashes, "\n".join(f"{where}: {what}" for where, what in crashes.items())
    return messages
