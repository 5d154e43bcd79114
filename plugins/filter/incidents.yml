---
DOCUMENTATION:
  name: incidents
  short_description: Group faults by the rack, domain or switch that explains them
  version_added: 0.1.0
  author: The rackwise.fleet maintainers (@rackwise)
  description:
    - Faults of one check that cover most of a component become one incident, on the widest component that explains
      them. A component is passed over if a narrower one holds its faults and the rest of it is mostly well.
    - Hosts on which the check is skipped or unknown count neither way.
    - Any other fault is an incident of its own host.
    - To group unreachable hosts, give them a fault under a name of your own.
  positional: placements
  options:
    _input:
      description: For each host, each check's verdict. Only its C(status) is read.
      type: dict
      required: true
    placements:
      description: For each host, any of C(fabric) (switches, nearest first), C(domain), C(sub_domain) and C(rack).
      type: dict
      required: true
    share:
      description: More than this share of a component's hosts must be faulty.
      type: float
      default: 0.5
    min_hosts:
      description: The fewest faulty hosts that can point to a component.
      type: int
      default: 2

EXAMPLES: |
  - name: Show that two faults are one leaf's
    ansible.builtin.debug:
      msg: "{{ {'n1': down, 'n2': down} | rackwise.fleet.incidents({'n1': place, 'n2': place, 'n3': place}) }}"
    vars:
      down: {RdmaLink: {status: fault}}
      place: {fabric: [leaf1]}

RETURN:
  _value:
    description:
      - The incidents, those with the most hosts first. Each has a C(check), a C(scope), a C(name), the faulty C(hosts),
        and the C(exposed) hosts that share the component and are not faulty.
      - The scope is V(host), V(rack), V(sub_domain), V(domain) or V(tier-N), where 0 is the nearest switch.
      - A lone host's incident also has the C(domain) that it leaves short, if it is in one.
    type: list
    elements: dict
