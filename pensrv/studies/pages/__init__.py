"""The pages and routes under /studies. Who may do what is decided here."""
