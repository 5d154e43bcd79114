---
# For a host that has no role enabled. An empty loop would print a line for each such host.
[]
