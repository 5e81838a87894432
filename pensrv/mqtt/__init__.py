"""Sessions over an MQTT broker."""
