"""What earlier rounds of this boot left for the next: counter samples, and log events that the kernel may forget."""

from __future__ import annotations

from typing import Any, Dict

# JSON data, under each probe's own name. It is stored with a checksum, so it comes back as it was left or not at all.
Memory = Dict[str, Any]
