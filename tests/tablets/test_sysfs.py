"""Telling devices apart without opening them."""

import pytest
from pens import PEN, SCREEN, SINGLE_TOUCH, changed

from pensrv_drivers.tablets import codes as c
from pensrv_drivers.tablets.description import kind_of
from pensrv_drivers.tablets.sysfs import WORD_BITS, plugged_in

XY = {c.ABS_X, c.ABS_Y}
PAD_BUTTONS = set(range(c.BTN_0, c.BTN_0 + 9))


@pytest.mark.parametrize(
    ("keys", "axes", "kind"),
    [
        (PEN.keys, PEN.axes, "pen"),
        (PEN.keys, changed(PEN, p=None).axes, "pen"),
        ({c.BTN_TOUCH, c.BTN_STYLUS}, PEN.axes, "pen"),  # names no tool
        (PEN.keys | PAD_BUTTONS | {148, 149, 202}, PEN.axes, "pen"),  # pen and pad keys on one node
        (PAD_BUTTONS | {c.BTN_STYLUS}, XY, "pad"),
        (SCREEN.keys, SCREEN.axes, "touch"),
        (SINGLE_TOUCH.keys, SINGLE_TOUCH.axes, "touch"),
        ({c.BTN_TOUCH, c.BTN_TOOL_FINGER}, XY | {c.ABS_PRESSURE}, "touch"),  # a touchpad
        (set(range(1, 128)), set(), "keyboard"),
        (PEN.keys | set(range(1, 128)), PEN.axes, "keyboard"),
        ({0x110, 0x111}, XY, "other"),  # a virtual machine's mouse
        ({0x120, 0x121}, XY, "other"),  # a joystick
    ],
)
def test_abilities_decide_what_a_device_is(keys, axes, kind):
    assert kind_of(keys, axes) == kind


def test_devices_come_in_the_order_of_their_arrival(tmp_path):
    def words(bits):
        mask = sum(1 << bit for bit in bits)
        return " ".join(f"{mask >> at & 2**WORD_BITS - 1:x}" for at in reversed(range(0, mask.bit_length(), WORD_BITS)))

    for node, number, it in (("event3", 10, PEN), ("event4", 9, SCREEN)):
        files = {"name": it.name, "uniq": "", "phys": "usb-1", "id/vendor": "0001", "id/product": "0002"}
        for name, text in (files | {"capabilities/key": words(it.keys), "capabilities/abs": words(it.axes)}).items():
            (tmp_path / f"input{number}" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"input{number}" / name).write_text(text + "\n")
        (tmp_path / node).mkdir()
        (tmp_path / node / "device").symlink_to(tmp_path / f"input{number}")
    (tmp_path / "event5").mkdir()  # half gone
    found = [(device.node.name, device.name, device.kind) for device in plugged_in(tmp_path)]
    assert found == [("event4", "Test Screen", "touch"), ("event3", "Test Pen", "pen")]
