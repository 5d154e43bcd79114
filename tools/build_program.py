"""Write the ``rackwise`` program to the given path."""

import sys

from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.atomic import replace_file
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program

if __name__ == "__main__":
    replace_file(sys.argv[1], build_program(), 0o755)
