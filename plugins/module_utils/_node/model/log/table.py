"""Every log message that a check judges. To cover another, add a row. Of a device's rows, the first that fits holds."""

from __future__ import annotations

from .message import (
    ADDRESS,
    AMDGPU,
    BNXT_PORT,
    FABRIC_MANAGER,
    FIRMWARE,
    LAST_BOOT,
    MLX5,
    MLX5_PORT,
    MLX5_PROBE,
    MLX5_WATCHDOG,
    NETWORKD,
    NVIDIA,
    NVME,
    NVSWITCH,
    PCI,
    SLOT,
    SUPPLICANT,
    LogRow,
    Meaning,
)

_XID = rf"Xid \((?:PCI:)?{ADDRESS}(?: [^)]{{1,40}})?\): "
_SENDER = rf"(?:(?::| from) (?:id=(?P<id>[0-9a-f]{{4}})|(?P<sender>{SLOT}\.[0-7])))?"
_RECEIVED = rf" error (?:message )?received{_SENDER}"
_BUS_ERROR = r"(?:PCIe|CXL) Bus Error: severity="
_UNCORRECTED = r"(?:Uncorrect(?:ed|able) \()?"
_CONTAINED = r"(?:containment event, status:\w+[:,] )?"
_REASON = r"containment event, status:0x[0-9a-f]{2}"  # bits 2:1 give the reason, and bits 6:5 extend it
_REGISTERS = r"(?P<severity>0x[0-9a-f]+)(?: aer_status: (?P<status>0x[0-9a-f]+), aer_mask: (?P<mask>0x[0-9a-f]+))?"
_SEVERITY = r"(?:Error \d+, type|event severity): "
_SXID = rf"SXid \(PCI:{ADDRESS}\): (?P<code>\d{{1,6}}), "
_FUNCTION = r"(?:GPU\d+ )?(?:\w+: )?"
_NOT_DEFERRED = r"-(?!517\b)\d"  # the kernel tries a deferred probe again
_SECTION = rf" section_type: PCIe error(?: device_id: {ADDRESS})?"

_LOST = {"GpuBus": None, "GpuXid": Meaning("fault", "reboot", "fallen off the bus")}
_UNCORRECTABLE = {
    "GpuEcc": Meaning("fault", "reset", "the kernel logged an uncorrectable hardware error"),
    "GpuXid": Meaning("fault", "reset", "uncorrectable hardware error"),
}
_WORN_OUT = {"GpuBadPages": Meaning("fault", "replace", "its bad pages have reached the driver's threshold")}
_FATAL = {"NodeHasPcieErrors": Meaning("fault", "reboot", "fatal PCIe error")}
_NON_FATAL = {"NodeHasPcieErrors": Meaning("warn", "inspect", "uncorrected, non-fatal PCIe error")}
_CORRECTED = {"NodeHasPcieErrors": None}
_LINK_TAKEN_DOWN = {"NodeHasPcieErrors": Meaning("warn", "inspect", "the port took its link down")}
_NOT_STARTED = {"RdmaErrors": Meaning("warn", "inspect", "the driver failed to start it")}
_QUEUE_STUCK = {"RdmaErrors": Meaning("warn", "watch", "a transmit queue timed out")}
_FLAP = {"RdmaLinkFlapping": None}

# fmt: off
MESSAGES = (
    LogRow("gpu-lost", NVIDIA, rf"{_XID}(?P<code>79), ?", "NVIDIA: osinit.c", _LOST),
    LogRow("xid", NVIDIA, rf"{_XID}(?P<code>\d{{1,4}}), ?", "NVIDIA: kernel_rc.c", {"GpuXid": None}),
    LogRow("gpu-lost", NVIDIA, rf"GPU (?:at )?(?:PCI:)?{ADDRESS}:? (?:GPU )?has fallen off the bus",
           "NVIDIA: osinit.c", _LOST),
    LogRow("gpu-lost", NVIDIA, rf"The NVIDIA GPU {ADDRESS}\s.*\sfallen off the bus", "NVIDIA: osapi.c", _LOST),
    LogRow("gpu-serial", NVIDIA, rf"GPU at PCI:{ADDRESS}: \S+\sNVRM: GPU Board Serial Number: (?P<detail>\d+)",
           "NVIDIA: kernel_rc.c", {"GpuXid": None}),
    LogRow("gpu-serial", NVIDIA, rf"GPU {ADDRESS}: GPU serial number is (?P<detail>\d+)",
           "NVIDIA: osinit.c", {"GpuXid": None}),
    LogRow("api-mismatch", NVIDIA, "API mismatch: ", "NVIDIA: osapi.c", {"GpuDriver": None}),
    LogRow("gpu-refuses", NVIDIA,
           rf"{_FUNCTION}(?:Assertion|Check) failed: Reset required \[NV_ERR_RESET_REQUIRED\]",
           "NVIDIA: nvassert.c", {"GpuXid": Meaning("warn", "reset", "the driver says that a GPU needs a reset")}),
    LogRow("gpu-unreachable", NVIDIA,
           rf"{_FUNCTION}(?:Assertion|Check) failed: GPU lost from the bus \[NV_ERR_GPU_IS_LOST\]",
           "NVIDIA: nvassert.c", {"GpuXid": Meaning("warn", "inspect", "the driver says that it has lost a GPU")}),
    LogRow("nvlink-undetected", NVIDIA,
           rf"{_FUNCTION}(?:Failed to update Rx Detect Link mask|Getting peer\d's postRxDetLinkMask failed)",
           "NVIDIA: kernel_nvlink.c, kernel_nvlink_gh100.c",
           {"GpuXid": Meaning("warn", "inspect", "the driver failed to detect a GPU's NVLinks")}),
    LogRow("gpu-gsp-silent", NVIDIA, rf"Rate limiting GSP RPC error prints for GPU at PCI:{ADDRESS}",
           "NVIDIA: kernel_gsp.c", {"GpuXid": Meaning("warn", "reset", "its GSP firmware keeps timing out")}),
    LogRow("gpu-not-started", NVIDIA, rf"GPU {ADDRESS}: RmInitAdapter failed!",
           "NVIDIA: osinit.c", {"GpuXid": Meaning("warn", "inspect", "the driver failed to start it")}),

    LogRow("sxid", NVSWITCH, f"{_SXID}Severity ", "NVIDIA: error_nvswitch.c", {"GpuXid": None}, "severity sequel"),
    LogRow("sxid", NVSWITCH, f"{_SXID}Data ", "NVIDIA: error_nvswitch.c", {"GpuXid": None}, "data sequel"),
    LogRow("sxid", NVSWITCH, f"{_SXID}(?!SOE HALT data)(?P<detail>Fatal|Non-fatal|Correctable)?",
           "NVIDIA: common_nvswitch.h", {"GpuXid": None}),
    LogRow("sxid", FABRIC_MANAGER,
           rf"(?P<detail>fatal|non-fatal) error (?P<code>\d{{1,6}}) on fid \d+ on NVSwitch pci bus id {ADDRESS}",
           "NVIDIA: nv-fabricmanager", {"GpuXid": None}, witness="Fabric Manager"),

    LogRow("gpu-lost", AMDGPU, "device lost from bus", "gpu/drm/amd/amdgpu/amdgpu.h", _LOST),
    LogRow("amdgpu-uncorrectable", AMDGPU, r"uncorrectable hardware error ?\(\w+\) detected",
           "gpu/drm/amd/amdgpu/amdgpu_ras.c", _UNCORRECTABLE),
    LogRow("amdgpu-uncorrectable", AMDGPU,
           r"(?:socket: \d+, die: \d+,? )?[1-9]\d* (?:new )?uncorrectable hardware errors detected in (?!total)",
           "gpu/drm/amd/amdgpu/amdgpu_ras.c", _UNCORRECTABLE, witness="block"),
    LogRow("amdgpu-reset", AMDGPU, "GPU reset begin",
           "gpu/drm/amd/amdgpu/amdgpu_device.c", {"GpuXid": Meaning("warn", "watch", "the driver began a reset")}),
    LogRow("amdgpu-recovered", AMDGPU, r"GPU reset ?\(\d+\) succeeded",
           "gpu/drm/amd/amdgpu/amdgpu_device.c", {"GpuXid": Meaning("warn", "watch", "the driver has reset it")},
           ends=("amdgpu-uncorrectable", "amdgpu-reset")),
    LogRow("amdgpu-failed", AMDGPU,
           r"GPU reset ?\(\d+\) failed|GPU reset end with ret = -|Fatal error during GPU init",
           "gpu/drm/amd/amdgpu/amdgpu_device.c, amdgpu_kms.c",
           {"GpuXid": Meaning("fault", "reboot", "the driver failed to start or reset it")}),
    LogRow("amdgpu-worn-out", AMDGPU,
           r"Saved bad pages[ (][1-9]\d*\)? reaches threshold|RAS records: ?[1-9]\d* exceed ",
           "gpu/drm/amd/amdgpu/amdgpu_ras_eeprom.c", _WORN_OUT),
    LogRow("amdgpu-worn-out", AMDGPU, "Exceeding the bad_page_threshold parameter|This GPU is in BAD status",
           "gpu/drm/amd/amdgpu/amdgpu_ras_eeprom.c, in older kernels", _WORN_OUT),
    # With retirement turned off, every GPU says that it exceeds 90% of a threshold of 0.
    LogRow("amdgpu-wearing", AMDGPU, r"RAS records: ?[1-9]\d* exceeds 90% of threshold: ?[1-9]",
           "gpu/drm/amd/amdgpu/amdgpu_ras_eeprom.c",
           {"GpuBadPages": Meaning("warn", "watch", "its bad pages are near the driver's threshold")}),

    LogRow("pcie-fatal", PCI, rf"(?:Multiple )?{_UNCORRECTED}Fatal\)?{_RECEIVED}",
           "pci/pcie/aer.c", _FATAL, witness="root port"),
    LogRow("pcie-non-fatal", PCI, rf"(?:Multiple )?{_UNCORRECTED}Non-Fatal\)?{_RECEIVED}",
           "pci/pcie/aer.c", _NON_FATAL, witness="root port"),
    LogRow("pcie-corrected", PCI, rf"(?:Multiple )?Correct(?:ed|able){_RECEIVED}",
           "pci/pcie/aer.c", _CORRECTED, witness="root port"),
    LogRow("pcie-fatal", PCI, f"{_BUS_ERROR}{_UNCORRECTED}Fatal", "pci/pcie/aer.c", _FATAL, witness="device"),
    LogRow("pcie-non-fatal", PCI, f"{_BUS_ERROR}{_UNCORRECTED}Non-Fatal|aer_uncor_severity: {_REGISTERS}",
           "pci/pcie/aer.c", _NON_FATAL, witness="device"),
    LogRow("pcie-corrected", PCI, f"{_BUS_ERROR}Correct", "pci/pcie/aer.c", _CORRECTED, witness="device"),
    LogRow("pcie-surprise-down", PCI, r" *\[ ?5\] (?:SDES|Surprise Down)",
           "pci/pcie/aer.c", {"NodeHasPcieErrors": None}),
    LogRow("pcie-unrated", PCI, f"{_CONTAINED}unmasked uncorrectable error",
           "pci/pcie/dpc.c", _FATAL, witness="containment"),
    LogRow("pcie-fatal", PCI, rf"{_CONTAINED}ERR_FATAL \w+{_SENDER}",
           "pci/pcie/dpc.c", _FATAL, witness="containment"),
    LogRow("pcie-non-fatal", PCI, rf"{_CONTAINED}(?:RP PIO error|ERR_NONFATAL \w+{_SENDER})",
           "pci/pcie/dpc.c", _NON_FATAL, witness="containment"),
    LogRow("pcie-contained", PCI, f"{_CONTAINED}(?:software trigger|(?:reserved|extended) error) |EDR event received",
           "pci/pcie/dpc.c, edr.c", _LINK_TAKEN_DOWN, witness="containment"),
    # Older kernels print the status first, and put it into words on the next line.
    LogRow("pcie-unrated", PCI, f"{_REASON}.[0189] source", "pci/pcie/dpc.c", _FATAL, "status of containment"),
    LogRow("pcie-fatal", PCI, f"{_REASON}.[45cd] source", "pci/pcie/dpc.c", _FATAL, "status of containment"),
    LogRow("pcie-non-fatal", PCI, f"{_REASON}(?:.[23ab]|[0189][67ef]) source",
           "pci/pcie/dpc.c", _NON_FATAL, "status of containment"),
    LogRow("pcie-contained", PCI, f"{_REASON}.[67ef] source",
           "pci/pcie/dpc.c", _LINK_TAKEN_DOWN, "status of containment"),
    LogRow("pcie-fatal", PCI, "subordinate device reset failed", "pci/pcie/err.c", _FATAL, witness="recovery"),
    LogRow("pcie-unrecovered", PCI, "[Dd]evice recovery failed", "pci/pcie/err.c", {"NodeHasPcieErrors": None}),
    LogRow("pcie-unplugged", PCI, r"Slot\([^)]*\): Card not present",
           "pci/hotplug/pciehp_ctrl.c", {"NodeHasPcieErrors": None}),
    LogRow("pcie-slot-down", PCI, r"Slot\([^)]*\): Link Down",
           "pci/hotplug/pciehp_ctrl.c", {"NodeHasPcieErrors": None}),
    LogRow("nvme-cut-off", NVME, "frozen state error detected", "nvme/host/pci.c", {"NodeHasPcieErrors": None}),
    LogRow("pcie-fatal", FIRMWARE, f"{_SEVERITY}fatal{_SECTION}",
           "firmware/efi/cper.c", _FATAL, witness="firmware"),
    LogRow("pcie-non-fatal", FIRMWARE, f"{_SEVERITY}recoverable{_SECTION}",
           "firmware/efi/cper.c", _NON_FATAL, witness="firmware"),
    LogRow("pcie-corrected", FIRMWARE, f"{_SEVERITY}corrected{_SECTION}",
           "firmware/efi/cper.c", _CORRECTED, witness="firmware"),
    LogRow("pcie-last-boot", LAST_BOOT, f"{_SEVERITY}fatal{_SECTION}", "acpi/apei/bert.c",
           {"NodeHasPcieErrors": Meaning("warn", "inspect", "fatal PCIe error before this boot")}),

    # Sensors 3 and 4 also trip when an operator resets the firmware.
    LogRow("mlx5-failed", MLX5, "device's health compromised|Fatal error [125] detected|health recovery failed",
           "net/ethernet/mellanox/mlx5/core/health.c",
           {"RdmaErrors": Meaning("fault", "reboot", "its firmware failed the driver's health check")}),
    LogRow("mlx5-recovered", MLX5, "health recovery succeeded", "net/ethernet/mellanox/mlx5/core/health.c",
           {"RdmaErrors": Meaning("warn", "watch", "the driver has restarted its firmware")}, ends=("mlx5-failed",)),
    LogRow("mlx5-unwell", MLX5, r"Health issue observed, [^,]*, severity\([0-3]\)",
           "net/ethernet/mellanox/mlx5/core/health.c",
           {"RdmaErrors": Meaning("warn", "inspect", "its firmware reported an error")}),
    LogRow("mlx5-hot", MLX5, "High temperature on sensors", "net/ethernet/mellanox/mlx5/core/events.c",
           {"RdmaErrors": Meaning("warn", "inspect", "it reported a high temperature")}),
    LogRow("mlx5-command-timeout", MLX5,
           r"(?:cmd\[\d+\]: )?[\w ]+\(0x\w+\) (?:(?:Async, )?timeout\. Will cause a leak|No done completion)",
           "net/ethernet/mellanox/mlx5/core/cmd.c",
           {"RdmaErrors": Meaning("warn", "watch", "a firmware command timed out")}),
    LogRow("mlx5-transmit-timeout", MLX5_PORT, "TX timeout (?:detected|on queue)",
           "net/ethernet/mellanox/mlx5/core/en_main.c", _QUEUE_STUCK),
    LogRow("mlx5-transmit-timeout", MLX5, "TX timeout (?:detected|on queue)",
           "net/ethernet/mellanox/mlx5/core/en_main.c", _QUEUE_STUCK),
    LogRow("mlx5-transmit-timeout", MLX5_PORT, r"NETDEV WATCHDOG: CPU: \d+: transmit queue \d+ timed out",
           "Linux: sch_generic.c", _QUEUE_STUCK, witness="watchdog"),
    LogRow("mlx5-transmit-timeout", MLX5_WATCHDOG, r"transmit queue \d+ timed out",
           "Linux: sch_generic.c, in older kernels", _QUEUE_STUCK, witness="watchdog"),
    LogRow("mlx5-not-started", MLX5, f"mlx5_(?:load_one|init_one|pci_init) failed with error code {_NOT_DEFERRED}",
           "net/ethernet/mellanox/mlx5/core/main.c", _NOT_STARTED),
    LogRow("mlx5-not-started", MLX5, f"probe with driver mlx5_core failed with error {_NOT_DEFERRED}",
           "base/dd.c", _NOT_STARTED, witness="probe"),
    LogRow("mlx5-not-started", MLX5_PROBE, f"failed with error {_NOT_DEFERRED}",
           "base/dd.c, in older kernels", _NOT_STARTED, witness="probe"),

    LogRow("link-down", MLX5_PORT, r"Link down\Z", "net/ethernet/mellanox/mlx5/core/en_main.c", _FLAP, "netdev"),
    LogRow("link-up", MLX5_PORT, r"Link up\Z", "net/ethernet/mellanox/mlx5/core/en_main.c", _FLAP, "netdev"),
    LogRow("link-down", MLX5_PORT, r"Port: (?P<port>\d{1,4}) Link DOWN\Z", "infiniband/core/cache.c", _FLAP, "port"),
    LogRow("link-up", MLX5_PORT, r"Port: (?P<port>\d{1,4}) Link ACTIVE\Z", "infiniband/core/cache.c", _FLAP, "port"),
    LogRow("link-down", BNXT_PORT, "NIC Link is Down", "net/ethernet/broadcom/bnxt/bnxt.c", _FLAP, "netdev"),
    LogRow("link-up", BNXT_PORT, "NIC Link is Up", "net/ethernet/broadcom/bnxt/bnxt.c", _FLAP, "netdev"),
    LogRow("link-down", NETWORKD, r"(?i:lost carrier)\Z", "systemd: networkd-link.c", _FLAP, "carrier"),
    LogRow("link-up", NETWORKD, r"(?i:gained carrier)\Z", "systemd: networkd-link.c", _FLAP, "carrier"),
    LogRow("authentication-failed", SUPPLICANT, "CTRL-EVENT-EAP-FAILURE", "wpa_supplicant: eap.c", _FLAP, "802.1X"),
)
# fmt: on

KINDS = {message.kind: message for message in MESSAGES}
