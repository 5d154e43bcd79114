"""The headers with which a kubeconfig's user acts as another."""

from __future__ import annotations

from urllib.parse import quote

from ....module_utils._node.base.errors import RackwiseError
from .kubeconfig import Fields


class _RepeatedName(str):
    """Equal only to itself, so a dict holds it twice. The API server would take a joined list for one value."""

    __slots__ = ()
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


def impersonation_headers(user: Fields) -> dict[str, str]:
    if "as" not in user:
        if stray := sorted(user.keys() & {"as-uid", "as-groups", "as-user-extra"}):
            raise RackwiseError(f"{stray[0]} is set without a user to act as")
        return {}
    extra = user.get("as-user-extra", {})
    if not isinstance(extra, dict):
        raise RackwiseError("as-user-extra must be a mapping of names to lists")
    lists = [
        ("as", "User", [user["as"]]),
        ("as-uid", "Uid", [user["as-uid"]] if "as-uid" in user else []),
        ("as-groups", "Group", user.get("as-groups", [])),
        *(("as-user-extra", f"Extra-{quote(str(key), safe='')}", values or []) for key, values in extra.items()),
    ]
    return {
        _RepeatedName(f"Impersonate-{name}"): value for key, name, values in lists for value in _values(key, values)
    }


def _values(key: str, values: object) -> list[str]:
    if not isinstance(values, list):
        raise RackwiseError(f"{key} must have its values in a list")
    if not all(isinstance(value, str) and value.isprintable() for value in values):
        raise RackwiseError(f"{key} must be text, on one line; quote a number")
    return [value.encode().decode("latin-1") for value in values]  # http.client then sends UTF-8, as kubectl does
