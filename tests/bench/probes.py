"""The measurements of the comparison. Each gives named lists of samples, whose medians count."""

import json
import time

import load
import usage
from brokers import Broker, Weir
from harness import weir
from lab import EXAMPLE, Failure, Lab
from peers.saxon import Saxon

ORDER, INVOICE = EXAMPLE / "order.xml", EXAMPLE / "invoice.xml"
ONE_AT_A_TIME = ["--window", 1, "--consumers", 1]
TRANSFORM_SLICES = 5  # of a turn: with no queue to fill, they can alternate more often
IDLE_S = 10


def throughput(report: dict) -> dict:
    return {"rate": report["rates"], "cpu_us": report["cpu_us"],
            "generator_cores": [report["own_cores"]]}


def start(broker: Broker) -> dict:
    """It has run once before, so its programs come from the page cache."""
    return {"seconds": [broker.start_empty() for _ in range(broker.lab.rounds)]}


def idle(broker: Broker) -> dict:
    seconds = max(IDLE_S * broker.lab.scale, 0.5)
    broker.furnish()
    time.sleep(seconds / 2)
    pids = broker.pids()
    before = usage.processor_seconds(pids)
    time.sleep(seconds)
    used = usage.processor_seconds(pids) - before
    return {"pss_mib": [usage.pss_mib(pids)], "percent": [used / seconds * 100]}


def persistent(broker: Broker) -> dict:
    return throughput(load.usual(broker, *broker.addresses(), *load.on_new_queue(broker)[1]))


def non_persistent(broker: Broker) -> dict:
    options = load.on_new_queue(broker, persistent=False)[1]
    return throughput(load.usual(broker, *broker.addresses(), *options))


def amqp(broker: Weir) -> dict:
    return throughput(load.usual(broker, "--protocol", "amqp", *broker.addresses(Weir.AMQP_OFFSET),
                                 *load.on_new_queue(broker)[1]))


def flow(broker: Weir) -> dict:
    broker.furnish()
    return throughput(load.usual(broker, *broker.addresses(), "--to", "ORDERS.IN", "--from",
                                 "INVOICES.OUT", "--body", ORDER, "--expect", INVOICE))


def latency(broker: Broker) -> dict:
    """The client is at the leader's own node, which is each cluster's best case."""
    queue, options = load.on_new_queue(broker)
    address = broker.addresses()[broker.leader(queue) if len(broker.nodes) > 1 else 0]
    report = load.run(broker, [address, "--producers", 1, *ONE_AT_A_TIME, *options],
                      broker.lab.seconds / 2, 1, broker.lab.scale)
    return {name: [report["confirm_ms"][name]] for name in ("p50", "p99")}


def outage_s(broker: Broker) -> float:
    """Each node has a producer. The leader's whole node is killed, and afterwards brought back."""
    queue, options = load.on_new_queue(broker)
    leader = broker.leader(queue)
    options += [*broker.addresses(), "--producers", len(broker.nodes), *ONE_AT_A_TIME,
                "--rate", 200]
    report = load.run(broker, options, seconds=0.5, rounds=3, warm_up_s=0.5,
                      between=lambda done: done == 1 and broker.kill(leader))
    if not report["reconnections"]:
        raise Failure("the run had ended before the leader was killed")
    broker.revive(leader)
    return report["longest_gap_ms"] / 1000


def failover(broker: Broker) -> dict:
    return {"seconds": [outage_s(broker) for _ in range(broker.lab.rounds)]}


def esql(lab: Lab) -> dict:
    """Messages in a second of the processor's time."""
    options = ["--body", ORDER, "--expect", INVOICE, "--warm-up", 0.2 * lab.scale,
               "--duration", lab.seconds / TRANSFORM_SLICES]
    report = json.loads(weir("bench", EXAMPLE, "--json", *options).stdout)
    return {"rate": [report["throughput"] / report["own_cores"]]}


def saxon(peer: Saxon) -> dict:
    return {"rate": [peer.rate(peer.lab.seconds / TRANSFORM_SLICES)]}
