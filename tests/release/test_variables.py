"""Every variable that the release reads is in the manual's list."""

import re

from support.release import TOP

NOT_VARIABLES = re.compile(
    r"""rackwise_(
        cpu|gpu|npu|rdma|topology                     # facts
        |record|verdicts|rack_r12                     # the inventory plugin's, and a group in its example
        |stats_\w+                                    # for set_stats
        |health_(check_status|fault|\w+_seconds)      # metrics
    )""",
    re.VERBOSE,
)


def found(release, pattern, *places):
    files = [path for place in places for path in release.tree.glob(place) if path.suffix in (".py", ".yml", ".md")]
    return {name for path in files for name in re.findall(pattern, path.read_text())}


def test_every_released_variable_is_listed(release):
    named = found(release, r"\brackwise_[a-z0-9_]*[a-z0-9]\b", "docs/*", "playbooks/*", "plugins/**/*", "roles/**/*")
    read = {f"rackwise_{name}" for name in found(release, r'variables\.(?:get|raw)\(\s*"(\w+)"', "plugins/**/*")}
    variables = {name for name in named | read if not NOT_VARIABLES.fullmatch(name)}
    assert len(variables) == 135  # so that a search which misses some can't pass
    listed = re.findall(r"`(rackwise_\w+)`", (TOP / "docs/variables.md").read_text())
    assert sorted(variables.difference(listed)) == []
