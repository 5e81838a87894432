"""Reading tablets into sessions."""
