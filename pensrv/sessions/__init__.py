"""Sessions: ink and edits in, updates out, whatever the transport."""
