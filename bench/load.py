"""Drives wrk at a local server and reads its CPU time and memory from /proc. The floor is a plain nginx proxy."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

REPLY = '{"id":"42","name":"widget","price":19.99,"note":"'.ljust(198, "x") + '"}'

# wrk's own error count ignores 3xx, and MCP reports failures under a 200, so each reply is checked.
# `{n}` in a body counts up, since the gate would answer a repeated write with the one already running.
WRK_SCRIPT = """
local body, expect, thread = io.open(os.getenv("BENCH_BODY")):read("*a"), os.getenv("BENCH_EXPECT"), nil
if body ~= "" then wrk.method, wrk.body = "POST", body end
local before, after = body:match("^(.*){n}(.*)$")
if before then
  local n = os.time() % 100000 * 10000000
  function request() n = n + 1; return wrk.format(nil, nil, nil, before .. n .. after) end
end
wrong = 0
function setup(t) thread = t end
function response(status, _, reply)
  if status ~= 200 or not reply:find("widget", 1, true) or not reply:find(expect, 1, true) then wrong = wrong + 1 end
end
function done(s, latency)
  local e = s.errors
  print(string.format('{"calls":%d,"us":%d,"p99":%d,"wrong":%d}', s.requests, s.duration, latency:percentile(99),
    thread:get("wrong") + e.connect + e.read + e.write + e.timeout))
end
"""

NGINX_CONF = """
daemon off; master_process off; pid nginx.pid; error_log stderr; worker_rlimit_nofile 8192;
events { worker_connections 8192; }
http {
  access_log off; keepalive_requests 1000000000; default_type application/json;
  client_body_buffer_size 1m; proxy_max_temp_file_size 0;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  %s
}
"""


@dataclass(frozen=True)
class Load:
    path: str
    body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    # Text that every reply must hold, besides the upstream's own.
    expect: str = ""
    connections: int = 32


@dataclass(frozen=True)
class Measured:
    calls: int
    per_second: float
    cpu_us: float
    p99_ms: float


def cpu_seconds(pid: int) -> float:
    """User plus system time of all of a process's threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mib(pid: int, kind: str = "VmRSS") -> float:
    """Resident memory now, or with "VmHWM" at its peak."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{kind}:")) / 1024


def measure(pid: int, port: int, load: Load, seconds: int) -> Measured:
    """Calls still in flight at the end cost CPU without being counted, so slow calls need more seconds."""
    with tempfile.TemporaryDirectory() as folder:
        script, body = Path(folder, "load.lua"), Path(folder, "body")
        script.write_text(WRK_SCRIPT)
        body.write_text(load.body)
        command = ["wrk", "-t1", f"-c{load.connections}", f"-d{seconds}s", "--timeout", "30s", "-s", str(script)]
        for name, value in {"Content-Type": "application/json", **load.headers}.items():
            command += ["-H", f"{name}: {value}"]
        env = {**os.environ, "BENCH_BODY": str(body), "BENCH_EXPECT": load.expect}
        before = cpu_seconds(pid)
        printed = subprocess.check_output([*command, f"http://127.0.0.1:{port}{load.path}"], env=env, text=True)
        cpu = cpu_seconds(pid) - before
    result = json.loads(printed.splitlines()[-1])
    calls = result["calls"]
    if result["wrong"] or not calls:
        raise RuntimeError(f"{load.path}: {result['wrong']} errors or wrong replies in {calls} calls")
    return Measured(calls, calls / result["us"] * 1e6, cpu / calls * 1e6, result["p99"] / 1e3)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def listening(command: list[str], port: int) -> Iterator[int]:
    """Starts a server, yields its pid once it takes connections, and stops it."""
    with subprocess.Popen(command) as server:
        try:
            deadline = time.monotonic() + 60
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command} did not listen on port {port}")
                time.sleep(0.002)
            yield server.pid
        finally:
            server.terminate()


@contextmanager
def nginx(locations: str, pool: str = "") -> Iterator[tuple[int, int]]:
    """Yields the pid and port of a one-process nginx."""
    port = free_port()
    with tempfile.TemporaryDirectory() as prefix:
        server = f"{pool} server {{ listen 127.0.0.1:{port} backlog=4096; {locations} }}"
        Path(prefix, "nginx.conf").write_text(NGINX_CONF % server)
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with listening([program, "-e", "stderr", "-p", prefix, "-c", "nginx.conf"], port) as pid:
            yield pid, port


@contextmanager
def floor(upstream_port: int) -> Iterator[tuple[int, int]]:
    """A keep-alive reverse proxy that checks nothing and logs nothing."""
    pool = f"upstream api {{ server 127.0.0.1:{upstream_port}; keepalive 1024; keepalive_requests 1000000000; }}"
    proxy = "location / { proxy_pass http://api; proxy_http_version 1.1; proxy_set_header Connection ''; }"
    with nginx(proxy, pool) as server:
        yield server
