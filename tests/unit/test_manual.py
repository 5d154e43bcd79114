"""The manual's tables and examples, against the code."""

import fnmatch
import re
from collections import Counter
from pathlib import Path

import yaml
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.expect import Expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.registry import CHECKS
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import read_config
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.health.settings import node_config
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from support.node import model, read

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS
from examples.simulated_fleet.rebellions import add_rebellions

TOP = Path(__file__).parents[2]
HEALTH = TOP / "docs/health.md"


def spelt_out(pattern):
    braces = re.search(r"\{(.*?)\}", pattern)
    if not braces:
        return [pattern]
    return [each for option in braces[1].split(",") for each in spelt_out(pattern.replace(braces[0], option, 1))]


def test_the_table_of_label_sets_lists_exactly_what_is_given():
    special = Machine()
    special.virtual_functions(add_rebellions(special, "1220", "RBLN-CA22", 1, driver="1.2.3-abc")[0], "1221", 1)
    readings = [read(machine) for machine in (special, *map(model, MODELS))]
    documented = {}
    for name, prefix, rest in re.findall(
        r"(?m)^\| `(\w+)` \|.*\| `(\S+)` \+ (.*)", (TOP / "docs/labels.md").read_text()
    ):
        documented.setdefault(name, []).extend(
            key for item in re.findall(r"`(\S+)`", rest) for key in spelt_out(prefix + item)
        )
    assert len(documented) == 6
    for name, patterns in documented.items():
        given = {key for reading in readings for key in reading.labels(sets=[name])}
        assert [pattern for pattern in patterns if not fnmatch.filter(given, pattern)] == []
        assert given == {key for pattern in patterns for key in fnmatch.filter(given, pattern)}


def test_the_example_of_site_labels_works():
    (example,) = re.findall(r"(?s)```yaml\n(rackwise_site_labels:.*?)```", (TOP / "docs/labels.md").read_text())
    labels = read(model("h100")).labels("example.org/", site=yaml.safe_load(example)["rackwise_site_labels"])
    assert labels == {"owner": "physics", "image": "24.10", "amx": "true", "hca-firmware": "28.41.1000"}


def anchors(text):
    """As GitHub makes them of the headings. A comment in a block of code is no heading."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", text))
    counts = Counter(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)
    return {f"{name}-{index}" if index else name for name, count in counts.items() for index in range(count)}


def broken_links(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text()):
        file, __, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
            yield link


def test_links_lead_to_files_and_headings():
    pages = [TOP / "README.md", *TOP.glob("docs/*.md"), *TOP.glob("roles/*/README.md")]
    assert [(str(page.relative_to(TOP)), link) for page in pages for link in broken_links(page)] == []


def test_the_readme_starts_with_the_walkthrough_and_lists_every_page():
    links = re.findall(r"\]\(([^)#]+)", (TOP / "README.md").read_text())
    assert links[0] == "docs/walkthrough.md"
    assert {f"docs/{page.name}" for page in TOP.glob("docs/*.md")} <= set(links)


def test_broken_links_are_found(tmp_path):
    (tmp_path / "other.md").write_text("## A site's `features.d`\n```sh\n# comment\n```\n## Twice\n### Twice\n")
    good = ["other.md", "other.md#a-sites-featuresd", "other.md#twice-1", "#top"]
    bad = ["gone.md", "other.md#comment", "other.md#twice-2", "other.md#top", "#twice"]
    (tmp_path / "page.md").write_text("# Top\n" + " ".join(f"[text]({link})" for link in good + bad))
    assert list(broken_links(tmp_path / "page.md")) == bad


def test_the_table_of_checks_has_their_modes_and_thresholds():
    rows = re.findall(r"(?m)^\| (\*\*)?([A-Z][a-z]+[A-Z]\w+)\**(†?) \|.*\|(.*)\|$", HEALTH.read_text())
    assert [(name, bool(bold), bool(mark)) for bold, name, mark, _limits in rows] == [
        (name, check.enforcing, check.waits_for_links) for name, check in CHECKS.items()
    ]
    assert f"installs {len(CHECKS)} checks" in (TOP / "README.md").read_text()
    for _bold, name, _mark, limits in rows:
        for key, default in vars(CHECKS[name].limits).items():
            assert f"`{key}` {'' if default == {} else str(default).lower()}".strip() in limits


def test_every_expectation_is_listed_and_the_examples_read():
    text = HEALTH.read_text()
    for subject, expected in vars(Expect()).items():
        (keys,) = re.findall(rf"(?m)^\| `{subject}` \| (.*)", text)
        assert re.findall(r"`(\w+)`", keys) == list(vars(expected))
    examples = "".join(re.findall(r"(?s)```yaml\n(.*?)```", text))
    config = read_config(node_config(Variables(yaml.safe_load(examples).get), "n1", {}), "config")
    assert (config.expect.rdma.ports, config.checks["GpuXid"].limits.xids) == (8, {94: "fault"})
