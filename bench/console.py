"""The console's pages at an agency's usual size, and at ten times that. Needs Linux.

python3 bench/console.py target/release/dudufu
"""

import argparse
import http.client
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import make_accounts
from gateway import HERE, configure
from load import free_port, listening

USUAL_CLIENTS = 30
# For each client: one audit, and this many calls that wait for a person.
HELD_CALLS = 3
ROUNDS = 9


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()


def workspace(dudufu: Path, clients: int, folder: Path) -> tuple[list[str], str, str]:
    """Watches and audits every client. Returns the command with its configuration, an agent's key and a run's id."""
    make_accounts.write(clients, folder)
    # Every call is held, so nothing is sent to this address.
    api = f'apis.bench = {{ openapi = "{HERE}/gateway.yaml", base_url = "http://127.0.0.1:{free_port()}" }}\n'
    room = f"approvals.max_held = {clients * HELD_CALLS}\n"
    command, key = configure(dudufu, folder, Path(folder, "dudufu.toml").read_text() + api + room)
    subprocess.run([*command, "watch", "--all-projects"], capture_output=True, check=False)
    runs = [output(*command, "run", "Audit", "--project", f"client-{n}", "--yes", "--json") for n in range(clients)]
    return command, key, json.loads(runs[-1])["id"]


def hold(server: http.client.HTTPConnection, key: str, serial: int) -> str:
    """Makes a call that waits for a person, and returns its id."""
    arguments = json.dumps({"name": "widget", "price": 5000, "serial": serial})
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    server.request("POST", "/v1/routes/bench/calls/create_item", arguments, headers)
    call = json.load(server.getresponse())
    if call["status"] != "held":
        raise RuntimeError(f"a call is {call['status']}")
    return str(call["id"])


def sign_in(server: http.client.HTTPConnection, key: str) -> str:
    """Returns the session's cookie."""
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Sec-Fetch-Site": "same-origin"}
    server.request("POST", "/console/sign-in", urlencode({"key": key}), headers)
    reply = server.getresponse()
    reply.read()
    return reply.headers["Set-Cookie"].partition(";")[0]


def load(server: http.client.HTTPConnection, cookie: str, path: str) -> tuple[float, int]:
    """The seconds that a page takes, and its bytes."""
    start = time.perf_counter()
    server.request("GET", path, headers={"Cookie": cookie})
    reply = server.getresponse()
    size = len(reply.read())
    if reply.status != 200:
        raise RuntimeError(f"{path} answers {reply.status}")
    return time.perf_counter() - start, size


def pages(dudufu: Path, clients: int) -> Iterator[tuple[str, str]]:
    """Each page's name, with its median time and its size."""
    with tempfile.TemporaryDirectory() as folder:
        command, key, run = workspace(dudufu, clients, Path(folder))
        approver = output(*command, "keys", "create", "--approver", "--subject", "approver")
        port = free_port()
        serve = listening([*command, "serve", "--listen", f"127.0.0.1:{port}"], port)
        with serve, closing(http.client.HTTPConnection("127.0.0.1", port)) as server:
            calls = [hold(server, key, serial) for serial in range(clients * HELD_CALLS)]
            cookie = sign_in(server, approver)
            for name, path in [
                ("Portfolio", "portfolio"),
                ("Runs", "runs"),
                ("Runs, searched", "runs?q=client-7"),
                ("One run", f"runs/{run}"),
                ("Approvals", "approvals"),
                ("Approvals, searched", "approvals?q=77"),
                ("One call", f"calls/{calls[-1]}"),
                ("Audit log", "audit"),
                ("Audit log, by person", "audit?person=nobody"),
            ]:
                seconds, sizes = zip(*(load(server, cookie, f"/console/{path}") for _ in range(ROUNDS)), strict=True)
                yield name, f"{1000 * median(seconds):.1f} ms, {max(sizes) / 1000:,.0f} KB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dudufu", type=Path)
    program = parser.parse_args().dudufu.resolve()
    usual, large = (dict(pages(program, clients)) for clients in (USUAL_CLIENTS, 10 * USUAL_CLIENTS))
    print(f"| Page | {USUAL_CLIENTS} clients | {10 * USUAL_CLIENTS} clients |\n|---|---|---|")
    for page, measured in usual.items():
        print(f"| {page} | {measured} | {large[page]} |")
