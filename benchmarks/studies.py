"""How long the work of a nearly full study holds up the event loop, which pens share.

    python -m benchmarks.studies

A turn is the processor time of the daemon's thread between two runs of a task that is always ready, as a pen's is.
"""

import asyncio
import gc
import json
import random
import re
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx

from pensrv.journal.sqlite import SqliteJournal
from pensrv.server.access import Access
from pensrv.server.daemon import Server, bind, keep_collections_short, make_hub
from pensrv.server.tokens import Tokens
from pensrv.studies.app import study_routes
from pensrv_recognizer.board import Board

FILES, SKETCHES, POINTS = 3, 10_000, 100  # a file has these sketches, and each of them these points

turns: list[float] = []


async def watch(_: object) -> None:
    while True:
        start = time.thread_time()
        await asyncio.sleep(0)
        if (turn := time.thread_time() - start) > 0.0005:
            turns.append(turn)
        else:
            time.sleep(0.001)  # which leaves the processor to the converter


def sketch_file(seed: int) -> bytes:
    dice = random.Random(seed)
    strokes = [{axis: [dice.randrange(10**6) / 1000 for _ in range(POINTS)] for axis in "xyt"} for _ in range(50)]
    rests = [json.dumps({"strokes": [each], "objects": [{"strokes": [0], "label": "a"}]})[1:] for each in strokes]
    return "".join(f'{{"id":"{seed}-{number}",{rests[number % 50]}\n' for number in range(SKETCHES)).encode()


def report(name: str, act: Callable[[], httpx.Response]) -> httpx.Response:
    gc.collect()  # or the daemon's thread would free this client's large bodies
    turns.clear()
    start, response = time.perf_counter(), act()
    assert not response.is_error, response.text
    print(f"{name:<24}{time.perf_counter() - start:>8.2f} s{1000 * max(turns, default=0):>8.1f} ms", flush=True)
    return response


def exercise(client: httpx.Client, token: str) -> None:
    def found(pattern: str, path: str) -> str:
        return str(re.findall(pattern, client.get(path).text)[0])

    def renew() -> None:
        client.headers["X-CSRF-Token"] = found(r'"csrf" content="(\w+)"', "/studies")

    renew()
    account = {"name": "a", "password": token, "invitation": token}
    report("sign up", lambda: client.post("/studies/signup", data=account))
    renew()
    design = {"title": "Full", "shapes": [{"id": "a", "label": "a"}]}
    study = "/studies/s/" + client.post("/studies/new", json=design).json()["id"]
    for seed in range(FILES):
        report(f"upload {SKETCHES:,}", partial(client.post, f"{study}/uploads", content=sketch_file(seed)))
    part = client.post(found(r'(/studies/take/[^"]+)', study)).headers["location"]
    report("store a drawing", lambda: client.put(f"{part}/ink/a-1", json={"strokes": [{"x": [0], "y": [0]}]}))
    report("overview", lambda: client.get(study))
    report("gallery", lambda: client.get(f"{study}/sketches"))
    report("search", lambda: client.get("/studies?q=full"))
    report("freeze a revision", lambda: client.post(f"{study}/revisions"))
    report("download", lambda: client.get(f"{study}/download"))
    report("download a revision", lambda: client.get(f"{study}/download?revision=1"))
    report("withdraw", lambda: client.post(f"{part}/withdraw"))
    report("delete", lambda: client.post(f"{study}/delete"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(SqliteJournal(Path(folder))) as journal:
        access, sock = Access("a token for this run", Tokens(Path(folder))), bind("127.0.0.1", 0)
        routes = study_routes(journal, access)
        server = Server(access, Board, make_hub(Board, journal), [watch], routes=routes)
        keep_collections_short()
        sock.listen()
        url, thread = f"http://127.0.0.1:{sock.getsockname()[1]}", threading.Thread(target=server.run, args=[[sock]])
        thread.start()
        print(f"{'':<24}{'in all':>10}{'a turn':>11}")
        try:
            with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
                exercise(client, access.token)
        finally:
            server.stop()
            thread.join()


if __name__ == "__main__":
    main()
