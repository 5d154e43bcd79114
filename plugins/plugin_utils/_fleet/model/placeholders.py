"""Names that stand in for a name. Any number of devices can bear one, so it finds no host and joins no two devices."""

from __future__ import annotations

# What a form or a tool has where it has no value.
_BLANKS = frozenset(
    (
        *("", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", "n/a", "#n/a", "tbd"),
        *("none", "(none)", "<none>", "null", "(null)", "unknown", "not advertised"),
    )
)
# What an installer proposes, which a lone server may well keep.
_OF_INSTALLERS = frozenset(("ubuntu", "ubuntu-server", "debian", "fedora", "centos", "archlinux", "linux"))
# What a host or a switch is called until it is given a name.
_OF_FACTORIES = frozenset(
    (
        *("localhost", "localhost4", "localhost6", "localhost-live", "ip6-localhost"),
        *("sonic", "cumulus", "nvos", "onie", "vyos", "picos", "xorplus", "os10", "switch", "router"),
        *("amnesiac", "dell", "dellemc", "h3c", "hp", "hpe", "huawei", "mikrotik", "openwrt"),
    )
)
_ALL = (_BLANKS | _OF_INSTALLERS | _OF_FACTORIES) - {""}


def is_blank(text: str) -> bool:
    return text.strip().casefold() in _BLANKS


def is_placeholder(name: str) -> bool:
    """In any letter case, and in any DNS domain."""
    return is_blank(name) or _first_label(name) in _ALL


def is_bare_placeholder(name: str) -> bool:
    """For a name that a person typed, who may tell ``switch.rack1`` from ``switch.rack2``."""
    return is_placeholder(name) and name.partition(".")[2].casefold() in ("", "localdomain")


def is_installers_name(name: str) -> bool:
    return _first_label(name) in _OF_INSTALLERS


def _first_label(name: str) -> str:
    return name.strip().casefold().partition(".")[0]
