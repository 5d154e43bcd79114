---
# For a host that needs no role. An empty loop would print a line for each such host.
[]
