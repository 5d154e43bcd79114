"""The one error that the library raises on purpose."""

from __future__ import annotations


class RackwiseError(Exception):
    """Bad input. The message names the cause, and is shown to the user as it stands."""
