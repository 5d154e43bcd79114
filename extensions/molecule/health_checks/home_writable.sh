#!/bin/sh
# A site's check that a sandbox would fail. It notes the units in which it has passed.
test -w /home && test ! -e /run/spoilt && exec cat /proc/self/cgroup >>/run/passed-in
echo "/home is spoilt"
exit 1
