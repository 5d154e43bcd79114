import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.record import Record
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.registry import configure_sources
from unit.sources.surveys import find, groups, member, variables


def test_groups_and_formats_give_the_fields():
    found = find(
        "pattern",
        "pa-11-n1 pb-n2 login",
        host_pattern=r"^p(?P<spine>\w)-(?:(?P<rack>\d+)-)?n",
        host_pattern_formats={"rack": "rack${rack}", "leaf": "leaf-${1}${2}", "domain": "nvl-$1"},
    )
    assert found.placements == {
        "pa-11-n1": Placement(("leaf-a11", "a"), "nvl-a", None, "rack11"),
        "pb-n2": Placement(("b",), "nvl-b"),
    }
    assert found.notes == ("rackwise_host_pattern gives no place to login.",)


def roce(name, *addresses):
    return member(name, record=Record(now(), name, None, (), None, True, (), addresses))


def railed(prefix, extra=()):
    """Two groups of four hosts on four rails. The first host of each lacks a rail."""
    return [
        roce(f"n{group}{n}", *(f"10.{rail}.{group}.{2 * n}{prefix}" for rail in range(n == 1, 4)), *extra)
        for group in (1, 2)
        for n in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize(
    ("hosts", "options"),
    [
        (railed("/24"), {}),
        (railed("/24", ["192.168.0.9/16"]), {}),
        (railed("/24", ["192.168.0.9/16", "fd00::9/64"]), {"rail_subnets": "10.0.0.0/8"}),
        (railed("/31"), {"rail_prefix_length": 24}),
        (railed(""), {"rail_prefix_length": "/24"}),
    ],
)
def test_hosts_that_share_rail_subnets_are_one_group(hosts, options):
    found = find("rails", hosts, **{"rail_subnets": True, **options})
    assert groups(found) == ["n11 n12 n13 n14", "n21 n22 n23 n24"]


def test_point_to_point_links_ask_for_a_prefix_length():
    found = find("rails", [roce("n1", "10.0.0.0/31"), "n2"], rail_subnets="yes")
    assert (found.placements, found.undecided) == ({}, {"n1", "n2"})
    assert "rackwise_rail_prefix_length: the RoCE addresses of n1 " in found.notes[0]


def test_sources_are_off_until_their_variables_are_set():
    assert not configure_sources(variables()).keys() & {"cabling", "model", "pattern", "oci", "netq", "rails"}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"host_pattern": "("}, "host_pattern: expected a regular expression"),
        ({"host_pattern": "(?P<rak>.)"}, "host_pattern gives nothing"),
        ({"host_pattern": "(?P<leaf>.)(?P<tier0>.)"}, "host_pattern: tier0 is given twice"),
        ({"host_pattern": "(.)", "host_pattern_formats": {"row": "$1"}}, "host_pattern_formats: unknown key 'row'"),
        ({"host_pattern": "(.)", "host_pattern_formats": {"rack": "$2"}}, "host_pattern_formats.rack: .* not a group"),
        ({"host_pattern_formats": {"rack": "$1"}}, "host_pattern_formats needs"),
        ({"rail_subnets": ["10.0.0.1/8"]}, "rail_subnets: expected"),
        ({"rail_subnets": True, "rail_prefix_length": 200}, "rail_prefix_length: expected"),
        ({"cabling_files": "/no/such/file"}, "cabling_files: there is no file"),
    ],
)
def test_errors_name_the_variable(values, cause):
    with pytest.raises(RackwiseError, match=f"rackwise_{cause}"):
        configure_sources(variables(**values))
