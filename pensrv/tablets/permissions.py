"""Why a node cannot be read, and what mends that."""

from pensrv_drivers.tablets.sysfs import Plugged

MISSING = "Its node is missing here. A container needs it passed in, and a unit must not set PrivateDevices=yes."
DENIED = (
    "Run `sudo pensrv install udev` (with the program's whole path, if sudo does not find it). That rule opens "
    "tablets, and no keyboard, to whoever is logged in at the machine and to the system service. For any other "
    "user, and until the next replug: `sudo setfacl -m u:$USER:r {node}`."
)
DENIED_TOUCH = (
    "The udev rule from `pensrv install udev` leaves touchscreens out; enable the line that its comment shows. "
    "Until the next replug: `sudo setfacl -m u:$USER:r {node}`."
)


def remedy(device: Plugged) -> str:
    if not device.node.exists():
        return MISSING
    return (DENIED if device.kind == "pen" else DENIED_TOUCH).format(node=device.node)
