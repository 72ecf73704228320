"""Runs `weir bench` against a broker, and notes what the broker uses meanwhile."""

import json
import subprocess
import time
from collections.abc import Callable

import usage
from brokers import Broker
from harness import environment
from lab import Failure


def run(broker: Broker, options: list, seconds: float, rounds: int, warm_up_s: float,
        between: Callable[[int], None] = lambda _: None) -> dict:
    """The report, with a list of `rates` and one of the broker's `cpu_us` for each message.

    It calls between(n) when n rounds have been measured, from 0 on."""
    timing = ["--warm-up", warm_up_s, "--interval", seconds, "--duration", seconds * rounds]
    login = ["--login", broker.login["login"]] if broker.login else []
    command = list(map(str, [*broker.command, "--json", *timing, *login, *options]))
    pids, used = broker.pids(), []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True, env=environment()) as tool:
        try:
            if broker.login:
                tool.stdin.write(broker.login["passcode"])
            tool.stdin.close()
            if "the run has begun" not in (first := tool.stderr.readline()):
                raise Failure(first + tool.stderr.read())
            began = time.monotonic() + warm_up_s
            for done in range(rounds + 1):
                time.sleep(max(began + done * seconds - time.monotonic(), 0))
                used.append(usage.processor_seconds(pids))
                between(done)
            text, complaint = tool.stdout.read(), tool.stderr.read()
            if tool.wait() != 0:
                raise Failure(complaint)
        finally:
            tool.kill()
    report = json.loads(text)
    report["rates"] = [min(interval.values()) for interval in report["intervals"][:rounds]]
    report["cpu_us"] = [(after - before) / (rate * seconds) * 1e6
                        for before, after, rate in zip(used, used[1:], report["rates"]) if rate]
    return report


def on_new_queue(broker: Broker, persistent: bool = True) -> tuple[str, list]:
    """The queue's name, and the options that send to it."""
    queue = next(broker.queue_names)
    options = ["--to", queue, *broker.open_queue(queue, persistent)]
    return queue, options + ["--non-persistent"] * (not persistent)


def usual(broker: Broker, *options) -> dict:
    """One round, after the broker's warm-up."""
    return run(broker, list(options), broker.lab.seconds, 1, broker.next_warm_up_s())
