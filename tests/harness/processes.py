"""A Redis and `hearts serve`, each a process of its own on loopback."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import redis

ROOT = Path(__file__).resolve().parents[2]
HEARTS = str(Path(sys.executable).with_name("hearts"))
OPERATOR_KEY = "an-operator-key-for-the-tests-only"


def free_port():
    """Below the ephemeral range, so that no outgoing connection takes it while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(10_000, 22_000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def eventually(condition, seconds=30.0):
    """The first true result of `condition()`. Fails when there is none in time."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.03)
    return result


class Process:
    """Can be killed and started again with the same command. As a context manager, starts and ends it."""

    def __init__(self, env=None):
        self.folder = Path(tempfile.mkdtemp(prefix="hearts-test-"))
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("HEARTS_")} | (env or {})
        self.command, self.process = [], None

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def is_ready(self):
        raise NotImplementedError

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=self.env, cwd=self.folder)
        try:
            eventually(lambda: self.process.poll() is not None or self.is_ready(), 90)
        except BaseException:
            self.kill()
            raise
        assert self.process.poll() is None, self.log
        return self

    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def terminate(self):
        self.signal(signal.SIGTERM)
        return self.process.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Process):
    """`Redis("--appendfsync", "always")` passes flags on."""

    def __init__(self, *flags):
        super().__init__()
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        program = shutil.which("redis-server") or "valkey-server"
        self.command = [program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.command += ["--appendonly", "yes", *flags]

    def is_ready(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False


class Replica(Process):
    """`Replica(redis.url, "--workers", "2")`. With no URL, it runs its embedded store."""

    def __init__(self, redis_url=None, *flags, env=None, program=HEARTS):
        super().__init__({"HEARTS_OPERATOR_KEY": OPERATOR_KEY, **(env or {})})
        self.http_port, self.grpc_port = free_port(), free_port()
        self.http, self.grpc = f"http://127.0.0.1:{self.http_port}", f"127.0.0.1:{self.grpc_port}"
        store = ["--redis", redis_url] if redis_url else ["--data", str(self.folder / "data")]
        ports = ["--http-port", str(self.http_port), "--grpc-port", str(self.grpc_port)]
        self.command = [program, "serve", *ports, *store, *flags]

    def is_ready(self):
        try:
            with urllib.request.urlopen(f"{self.http}/readyz", timeout=2):
                return True
        except OSError:
            return False
