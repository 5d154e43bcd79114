"""What the tests of the slurm role on live controllers share."""

ROLE = [{"hosts": "controller", "gather_facts": False, "roles": ["rackwise.fleet.slurm"]}]
NODES = [f"n{number:02}" for number in range(1, 13)]
BY_HAND = "BlockName=east Nodes=n[05-08]\nBlockName=west Nodes=n[01-04]\nBlockSizes=4\n"
