---
DOCUMENTATION:
  name: from_ibnetdiscover
  short_description: Read the output of ibnetdiscover
  version_added: 0.1.0
  author: The rackwise.fleet maintainers (@rackwise)
  description:
    - Reads the default format and that of C(ibnetdiscover -p). Dumps of several fabrics may follow one another.
    - LIDs and the date are left out, so two scans of an unchanged fabric are equal.
    - Fails on a dump that is garbled or cut short, and names the line.
  options:
    _input:
      description: What C(ibnetdiscover) printed.
      type: str
      required: true
  seealso:
    - module: rackwise.fleet.fabric_info
    - plugin: rackwise.fleet.fabric_placements
      plugin_type: filter

EXAMPLES: |
  - name: Read a saved dump
    ansible.builtin.set_fact:
      fabric: "{{ lookup('ansible.builtin.file', 'fabric.out') | rackwise.fleet.from_ibnetdiscover }}"

RETURN:
  _value:
    description: The fabric.
    type: dict
    contains:
      switches:
        description: Each switch's description, by GUID.
        type: dict
      links:
        description: The pairs of switches that are cabled together, by GUID.
        type: list
        elements: list
      adapters:
        description: >-
          Each adapter port that is plugged into a switch, with its C(description), C(node_guid), C(port),
          C(port_guid), C(switch) and C(switch_port). The format of C(-p) has no node GUIDs.
        type: list
        elements: dict
      switch_cables:
        description: Each cable between switches, with its C(switch), C(port), C(peer) and C(peer_port).
        type: list
        elements: dict
