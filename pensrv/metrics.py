"""What the daemon counts, for Prometheus. No label holds a session's name or anything else that a client chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

connections = Gauge("pensrv_connections", "Open websockets", registry=REGISTRY)
sessions = Gauge("pensrv_sessions", "Sessions in memory", registry=REGISTRY)
ink = Gauge("pensrv_ink_bytes", "Memory for ink, as its limit counts it", registry=REGISTRY)
messages = Counter("pensrv_messages", "Messages from clients, feeds and tablets", registry=REGISTRY)
errors = Counter("pensrv_errors", "Messages that a session refused", ["code"], registry=REGISTRY)
pen_ups = Histogram("pensrv_pen_up_seconds", "Work on a pen-up", buckets=SECONDS, registry=REGISTRY)
appends = Histogram("pensrv_journal_append_seconds", "Waits for the disk", buckets=SECONDS, registry=REGISTRY)
failures = Counter("pensrv_journal_failures", "Appends that failed", registry=REGISTRY)
unsaved = Gauge("pensrv_journal_unsaved_bytes", "Changes that are not on disk yet", registry=REGISTRY)
mqtt_connected = Gauge("pensrv_mqtt_connected", "1 while the broker is connected", registry=REGISTRY)
