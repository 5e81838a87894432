"""Named sets of taught examples, and their logs in the journal."""
