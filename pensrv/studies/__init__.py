"""Studies: collecting and verifying ink."""
