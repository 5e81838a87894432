"""Living under systemd, and installing the units."""
