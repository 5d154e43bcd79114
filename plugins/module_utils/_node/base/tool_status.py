"""How asking a tool went. The machine gives it, and facts record it."""

from __future__ import annotations

from typing import Literal

ToolStatus = Literal["ok", "absent", "failed", "unresponsive", "garbled", "unknown"]
