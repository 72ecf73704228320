"""A broker or a cluster on loopback, which runs within a `with`. The peers are in peers/."""

import contextlib
import itertools
import shutil
import socket
import subprocess
import time
from pathlib import Path

import usage
from harness import BIN, PATIENCE, Cluster, kill, reserved_ports, weir
from lab import EXAMPLE, Failure, Lab
from stomp_support import PERSISTENT, encode

HOST = "127.0.0.1"
POLL_S = 0.005
START_S = 400  # on a busy machine, three Erlang nodes take minutes


class Broker:
    """Its nodes are numbered from 0, and each has ten ports."""

    name: str
    command = [BIN / "weir", "bench"]
    login: dict[str, str] = {}
    headers: dict[str, str] = {}  # that make a queue durable
    first_warm_up_s = warm_up_s = 2

    def __init__(self, lab: Lab, count: int = 1):
        self.lab = lab
        self.nodes = range(count)
        self.queue_names = (f"Q{number}" for number in itertools.count())

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.install()
            self.first_port = stack.enter_context(reserved_ports())
            self.folder = stack.enter_context(self.lab.scratch()) / "data"
            stack.callback(self.stop)
            self.start_empty()
            self.cleanup = stack.pop_all()
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def close(self) -> None:
        self.cleanup.close()

    def start_empty(self) -> float:
        """Starts anew with no data. Returns the seconds until a persistent message is confirmed."""
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        self.is_warm = False
        began = time.monotonic()
        self.launch(self.nodes)
        self.await_(self.confirms, "a first confirm")
        seconds = time.monotonic() - began
        self.await_nodes()
        return seconds

    def revive(self, node: int) -> None:
        self.launch([node])
        self.await_nodes()

    def await_(self, condition, what: str):
        deadline = time.monotonic() + START_S
        while not (value := condition()):
            self.check_alive()
            if time.monotonic() > deadline:
                raise Failure(f"timed out waiting for {what}")
            time.sleep(POLL_S)
        return value

    def await_nodes(self) -> None:
        for node in self.nodes:
            self.await_(lambda: self.confirms(node), f"node {node + 1} to confirm")

    def next_warm_up_s(self) -> float:
        seconds = self.warm_up_s if self.is_warm else self.first_warm_up_s
        self.is_warm = True
        return seconds * self.lab.scale

    def port(self, node: int, offset: int = 2) -> int:
        """By default, the port for clients."""
        return self.first_port + 10 * node + offset

    def addresses(self, offset: int = 2) -> list[str]:
        return [f"--address={HOST}:{self.port(node, offset)}" for node in self.nodes]

    def grants(self, node: int, command: str, headers: dict[str, str]) -> bool:
        """Whether a STOMP frame gets its receipt now."""
        with contextlib.suppress(OSError):
            with socket.create_connection((HOST, self.port(node)), PATIENCE) as connection:
                connection.sendall(
                    encode("CONNECT", {"accept-version": "1.2", "host": "/"} | self.login)
                    + encode(command, self.headers | headers | {"receipt": "1"}))
                for line in connection.makefile("rb"):
                    if (word := line.strip(b"\0\r\n")) in (b"RECEIPT", b"ERROR"):
                        return word == b"RECEIPT"
        return False

    # What a kind of broker may change.

    def install(self) -> None:
        pass

    def confirms(self, node: int = 0) -> bool:
        return self.grants(node, "SEND", PERSISTENT | {"destination": "/queue/first"})

    def furnish(self) -> None:
        """Starts whatever else belongs to a whole broker."""

    def open_queue(self, queue: str, persistent: bool) -> list[str]:
        """Makes a queue if need be, and returns the further options that `command` needs."""
        return []

    # What it must define.

    def version(self) -> str:
        raise NotImplementedError

    def launch(self, nodes) -> None:
        """Does not wait."""
        raise NotImplementedError

    def check_alive(self) -> None:
        raise NotImplementedError

    def pids(self) -> list[int]:
        raise NotImplementedError

    def leader(self, queue: str) -> int:
        """Once every node follows it."""
        raise NotImplementedError

    def kill(self, node: int) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError


class Weir(Broker):
    name = "Weir"
    AMQP_OFFSET = 3
    cluster = None

    def version(self) -> str:
        return weir("--version").stdout.split()[-1]

    def launch(self, nodes) -> None:
        self.cluster = self.cluster or Cluster(self.folder, self.first_port)
        self.up = self.cluster.spawn(
            "up", self.folder, "--port", self.first_port, "--brokers", len(self.nodes),
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def check_alive(self) -> None:
        if self.up.poll():
            raise Failure(self.up.stderr.read())

    def await_nodes(self) -> None:
        self.up.wait()
        self.check_alive()
        super().await_nodes()

    def furnish(self) -> None:
        self.cluster.weir("deploy", EXAMPLE)

    def pids(self) -> list[int]:
        return self.cluster.pids()

    def leader(self, queue: str) -> int:
        return int(self.cluster.leader().removeprefix("b")) - 1

    def kill(self, node: int) -> None:
        self.cluster.kill_broker(f"b{node + 1}")

    def stop(self) -> None:
        if self.cluster:
            self.cluster.close()
        self.cluster = None


class Peer(Broker):
    """A broker whose processes are our children. They are killed, as their data is not wanted."""

    def __init__(self, lab: Lab, count: int = 1):
        super().__init__(lab, count)
        self.children: dict[int | str, subprocess.Popen] = {}

    def log(self, key: int | str) -> Path:
        return self.folder / f"{key}.out"

    def spawn(self, key: int | str, *command, env: dict[str, str] | None = None) -> None:
        with open(self.log(key), "ab") as log:
            self.children[key] = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env,
                cwd=self.folder, process_group=0)

    def check_alive(self) -> None:
        for key, child in self.children.items():
            if child.poll() is not None:
                raise Failure(f"it ended: {self.log(key).read_text(errors='replace')[-1500:]}")

    def pids(self) -> list[int]:
        return usage.with_descendants([child.pid for child in self.children.values()])

    def kill(self, node: int | str) -> None:
        child = self.children.pop(node)
        if child.poll() is None:
            kill(usage.with_descendants([child.pid]))
        child.wait()

    def stop(self) -> None:
        for key in reversed(list(self.children)):
            self.kill(key)
