"""The connection to the broker, which comes back by itself."""

import asyncio
import logging
import random
import socket
from contextlib import suppress
from functools import partial

import aiomqtt

from pensrv import metrics
from pensrv.mqtt.broker import find_broker
from pensrv.mqtt.topics import Outgoing, Topics
from pensrv.sessions.hub import Hub
from pensrv_clients.settings import Settings
from pensrv_protocol.codec import JSON, MSGPACK

STATUS = "pensrv/v1/status"
SESSIONS = "pensrv/v1/sessions/"
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.1, 5.0
KEEPALIVE_SECONDS = 20
FAREWELL_SECONDS = 1
IN_FLIGHT = 20  # as many as mosquitto grants by default

log = logging.getLogger(__name__)


class Bridge:
    """Making one checks the settings. `run` is a service of the daemon."""

    def __init__(self, settings: Settings) -> None:
        self._broker = find_broker(settings)
        self._codec = JSON if settings.mqtt_format == "json" else MSGPACK
        self._complaint = ""

    async def run(self, hub: Hub) -> None:
        topics, clock = Topics(hub, self._codec), asyncio.get_running_loop().time
        hub.observers.append(topics)
        wait = FIRST_WAIT_SECONDS
        while True:
            began = clock()
            try:
                async with self._client(topics) as client:
                    await self._serve(client, topics)
            except* aiomqtt.MqttError as errors:
                self._complain(errors.exceptions[0])
            if (task := asyncio.current_task()) and task.cancelling():  # a failed goodbye hid the cancellation
                return
            wait = FIRST_WAIT_SECONDS if clock() - began > LONGEST_WAIT_SECONDS else min(2 * wait, LONGEST_WAIT_SECONDS)
            await asyncio.sleep(wait * random.uniform(0.5, 1))

    def _client(self, topics: Topics) -> aiomqtt.Client:
        class Inbox(asyncio.Queue[aiomqtt.Message]):
            """Hands each message on at once. aiomqtt's own queue either grows without end or drops in silence."""

            def put_nowait(self, message: aiomqtt.Message) -> None:
                if not message.retain:  # or an old `clear` would act again at every reconnect
                    topics.receive(message.topic.value.removeprefix(SESSIONS).removesuffix("/in"), message.payload)

        broker = self._broker
        client = aiomqtt.Client(
            broker.host,
            broker.port,
            username=broker.user,
            password=broker.password,
            identifier=broker.identifier,
            tls_context=broker.tls,
            will=aiomqtt.Will(STATUS, "offline", qos=1, retain=True),
            keepalive=KEEPALIVE_SECONDS,
            queue_type=Inbox,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        client.pending_calls_threshold = 2 * IN_FLIGHT
        return client

    async def _serve(self, client: aiomqtt.Client, topics: Topics) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send(client, topics, tasks))
                tasks.create_task(topics.connect())
                tasks.create_task(self._announce(client))
                async for _ in client.messages:  # none come this way, but it raises when the connection ends
                    pass
        except asyncio.CancelledError:
            with suppress(aiomqtt.MqttError):  # a clean disconnect discards the will
                await client.publish(STATUS, "offline", qos=1, retain=True, timeout=FAREWELL_SECONDS)
            client.timeout = FAREWELL_SECONDS
            raise
        finally:
            metrics.mqtt_connected.set(0)
            topics.disconnect()

    async def _announce(self, client: aiomqtt.Client) -> None:
        [granted] = await client.subscribe(f"{SESSIONS}+/in", qos=1)
        if getattr(granted, "is_failure", False):
            raise aiomqtt.MqttError(f"it refused the subscription to {SESSIONS}+/in")
        await client.publish(STATUS, "online", qos=1, retain=True)
        metrics.mqtt_connected.set(1)
        self._complaint = ""
        log.info("Connected to the MQTT broker at %s", self._broker)

    async def _send(self, client: aiomqtt.Client, topics: Topics, tasks: asyncio.TaskGroup) -> None:
        """Tasks start in the order they were made, so frames keep theirs."""
        window = asyncio.Semaphore(IN_FLIGHT)

        def settle(item: Outgoing, task: asyncio.Task[None]) -> None:
            window.release()
            topics.settle(item, delivered=not task.cancelled() and not task.exception())

        async def publish(item: Outgoing) -> None:
            await client.publish(f"{SESSIONS}{item.name}/out", item.frame, qos=1, timeout=2 * KEEPALIVE_SECONDS)

        while await window.acquire():
            item = await topics.outgoing.get()
            tasks.create_task(publish(item)).add_done_callback(partial(settle, item))

    def _complain(self, error: BaseException) -> None:
        """Once for each cause, however long the outage."""
        complaint = str(error.__cause__ or error)
        if complaint != self._complaint:
            self._complaint = complaint
            log.warning("No connection to the MQTT broker at %s: %s. Trying again.", self._broker, complaint)
