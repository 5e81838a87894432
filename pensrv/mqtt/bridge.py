"""The connection to the broker, which comes back by itself."""

import asyncio
import logging
import random
import socket
from contextlib import suppress
from functools import partial
from typing import Protocol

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


class Receiver(Protocol):
    """Takes the messages of every session's `in`."""

    def receive(self, name: str, payload: bytes) -> None: ...

    def disconnect(self) -> None: ...


class Bridge:
    """Making one checks the settings. `run` is a service of the daemon."""

    def __init__(self, settings: Settings) -> None:
        self._broker = find_broker(settings)
        self._codec = JSON if settings.mqtt_format == "json" else MSGPACK
        self._complaint = ""

    async def run(self, hub: Hub) -> None:
        topics = self.topics(hub)
        await self.stay(self._broker.identifier, topics, topics)

    def topics(self, hub: Hub) -> Topics:
        return Topics(hub, self._codec)

    async def stay(self, identifier: str, topics: Topics | None, receiver: Receiver | None) -> None:
        """Keep one connection up. It publishes for `topics`. For a `receiver`, it subscribes and owns the status."""
        wait, clock = FIRST_WAIT_SECONDS, asyncio.get_running_loop().time
        while True:
            began = clock()
            try:
                async with self._client(identifier, receiver) as client:
                    await self._serve(client, topics, receiver)
            except* aiomqtt.MqttError as errors:
                self._complain(errors.exceptions[0])
            if (task := asyncio.current_task()) and task.cancelling():  # a failed goodbye hid the cancellation
                return
            wait = FIRST_WAIT_SECONDS if clock() - began > LONGEST_WAIT_SECONDS else min(2 * wait, LONGEST_WAIT_SECONDS)
            await asyncio.sleep(wait * random.uniform(0.5, 1))

    def _client(self, identifier: str, receiver: Receiver | None) -> aiomqtt.Client:
        class Inbox(asyncio.Queue[aiomqtt.Message]):
            """Hands each message on at once. aiomqtt's own queue either grows without end or drops in silence."""

            def put_nowait(self, message: aiomqtt.Message) -> None:
                if receiver and not message.retain:  # or an old `clear` would act again at every reconnect
                    receiver.receive(message.topic.value.removeprefix(SESSIONS).removesuffix("/in"), message.payload)

        broker = self._broker
        client = aiomqtt.Client(
            broker.host,
            broker.port,
            username=broker.user,
            password=broker.password,
            identifier=identifier,
            tls_context=broker.tls,
            will=aiomqtt.Will(STATUS, "offline", qos=1, retain=True) if receiver else None,
            keepalive=KEEPALIVE_SECONDS,
            queue_type=Inbox,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        client.pending_calls_threshold = 2 * IN_FLIGHT
        return client

    async def _serve(self, client: aiomqtt.Client, topics: Topics | None, receiver: Receiver | None) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                if topics:
                    tasks.create_task(self._send(client, topics, tasks))
                    tasks.create_task(topics.connect())
                tasks.create_task(self._announce(client, subscribe=bool(receiver), publish=bool(topics)))
                async for _ in client.messages:  # none come this way, but it raises when the connection ends
                    pass
        except asyncio.CancelledError:
            with suppress(aiomqtt.MqttError):  # a clean disconnect discards the will
                if receiver:
                    await client.publish(STATUS, "offline", qos=1, retain=True, timeout=FAREWELL_SECONDS)
            client.timeout = FAREWELL_SECONDS
            raise
        finally:
            if topics:
                metrics.mqtt_connected.set(0)
            for user in filter(None, {topics, receiver}):
                user.disconnect()

    async def _announce(self, client: aiomqtt.Client, subscribe: bool, publish: bool) -> None:
        if subscribe:
            [granted] = await client.subscribe(f"{SESSIONS}+/in", qos=1)
            if getattr(granted, "is_failure", False):
                raise aiomqtt.MqttError(f"it refused the subscription to {SESSIONS}+/in")
            await client.publish(STATUS, "online", qos=1, retain=True)
        if publish:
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
