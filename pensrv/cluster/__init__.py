"""Several daemons on one journal: what each does for that, and a whole cluster on loopback."""
