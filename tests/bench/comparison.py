"""The same work on Weir and on its peers.

A shared machine's speed changes from minute to minute. So the systems are up together, and are
loaded one at a time in turns."""

import contextlib
import statistics
from collections.abc import Callable, Iterator
from typing import NamedTuple

import probes
from brokers import Broker, Weir
from lab import Lab
from peers.activemq import ActiveMQ
from peers.nats import NATS
from peers.rabbitmq import RabbitMQ
from peers.saxon import Saxon

# What needs a fresh broker goes first, and what hurts it last.
FIRST = [probes.start, probes.idle]
IN_TURNS = [probes.persistent, probes.flow, probes.amqp, probes.non_persistent, probes.latency]
IN_TURNS += [probes.esql, probes.saxon] * probes.TRANSFORM_SLICES
LAST = [probes.failover]


class Cell(NamedTuple):
    label: str
    probe: Callable
    kind: type[Broker | Saxon] | None = None  # None for a probe that takes the lab
    nodes: int = 1  # 0 for work in process


class Row(NamedTuple):
    part: str
    title: str
    unit: str
    sample: str
    cells: list[Cell]  # Weir's, then the one that it is compared with, then any beside them
    target: float | None = None  # for the ratio; without a peer, for Weir's own figure
    has_peer: bool = True


def each(probe: Callable, *peers: type[Broker], nodes: int = 1) -> list[Cell]:
    return [Cell(kind.name, probe, kind, nodes) for kind in (Weir, *peers)]


RATE = "messages/s"
ROWS = [
    Row("persistent", "Persistent, 1 broker", RATE, "rate",
        each(probes.persistent, RabbitMQ, ActiveMQ, NATS), 4),
    Row("persistent3", "Persistent, 3 brokers", RATE, "rate",
        each(probes.persistent, RabbitMQ, NATS, nodes=3), 4),
    Row("non-persistent", "Non-persistent, acknowledged", RATE, "rate",
        each(probes.non_persistent, ActiveMQ, RabbitMQ, NATS), 2),
    Row("latency", "One send at a time, confirm p50, 1 broker", "ms", "p50",
        each(probes.latency, RabbitMQ, ActiveMQ, NATS), 0.75),
    Row("latency3", "One send at a time, confirm p50, 3 brokers", "ms", "p50",
        each(probes.latency, RabbitMQ, NATS, nodes=3), 0.75),
    Row("transform", "Order to invoice, one core, in process", RATE, "rate",
        [Cell("Weir", probes.esql, None, 0), Cell("Saxon-HE", probes.saxon, Saxon, 0)], 2),
    Row("flow", "That flow, queue to queue, against mere passing", RATE, "rate",
        [Cell("Weir", probes.flow, Weir), Cell("RabbitMQ", probes.persistent, RabbitMQ)], 2),
    Row("failover", "Leader killed, to the next confirm", "s", "seconds",
        each(probes.failover, RabbitMQ, NATS, nodes=3), 1),
    Row("idle", "One idle broker, memory (PSS)", "MiB", "pss_mib",
        each(probes.idle, ActiveMQ, RabbitMQ, NATS), 0.5),
    Row("idle", "One idle broker, processor", "% of a core", "percent",
        each(probes.idle, ActiveMQ, RabbitMQ, NATS), 1, has_peer=False),
    Row("start", "Cold start, to the first confirm", "s", "seconds",
        each(probes.start, ActiveMQ, RabbitMQ, NATS), 1 / 3),
    Row("amqp", "Persistent over AMQP 1.0, 1 broker", RATE, "rate",
        [Cell("Weir", probes.amqp, Weir), Cell("Weir, STOMP", probes.persistent, Weir)]),
]


def judge(row: Row, samples: dict) -> dict:
    found = {cell.label: samples[cell[1:]] for cell in row.cells if cell[1:] in samples}
    figures = {label: statistics.median(made[row.sample]) for label, made in found.items()}
    peer = row.cells[1].label if row.has_peer else None
    own = figures.get("Weir")
    ratio = own / figures[peer] if own is not None and figures.get(peer) else None
    judged = ratio if peer else own
    higher = row.unit == RATE
    met = None
    if judged is not None and row.target:
        met = judged >= row.target if higher else judged <= row.target
    return {"title": row.title, "unit": row.unit, "higher_is_better": higher, "figures": figures,
            "peer": peer, "ratio": ratio, "target": row.target, "met": met, "samples": found}


def measure_together(lab: Lab, cells: list[Cell], samples: dict, errors: dict) -> None:
    """A probe that fails may have harmed its broker, so the rest get a new one."""
    order = FIRST + IN_TURNS * lab.turns + LAST
    running = {}
    with contextlib.ExitStack() as stack:
        for cell in (cell for probe in order for cell in cells if cell.probe == probe):
            if failures := errors.setdefault(cell[1:], []):
                continue
            with lab.attempt(f"{cell.label}: {cell.probe.__name__}", failures):
                if cell.kind and cell.kind not in running:
                    running[cell.kind] = stack.enter_context(cell.kind(lab, cell.nodes))
                made = samples.setdefault(cell[1:], {})
                add_sample(made, cell.probe, running.get(cell.kind), lab)
            if not failures:
                continue
            samples.pop(cell[1:], None)
            if cell.kind in running:
                running.pop(cell.kind).close()
            elif cell.kind:
                errors.update({other[1:]: failures for other in cells
                               if other.kind == cell.kind and other[1:] not in samples})


def add_sample(made: dict, probe: Callable, system: Broker | Saxon | None, lab: Lab) -> None:
    for name, values in probe(system or lab).items():
        made.setdefault(name, []).extend(values)
    if system:
        made["version"] = system.version()


def measure(lab: Lab, chosen: list[str]) -> Iterator[tuple[str, dict]]:
    """Single brokers, then clusters, then what needs neither. It gives the parts of each."""
    rows = [row for row in ROWS if row.part in chosen]
    groups, samples, errors = {}, {}, {}
    for cell in (cell for row in rows for cell in row.cells):
        if not cell.label.lower().startswith(tuple(lab.without)):
            groups.setdefault(cell.nodes, {}).setdefault(cell[1:], cell)
    for nodes, cells in groups.items():
        lab.say(f"on {nodes} node{'s' * (nodes > 1)}" if nodes else "in process")
        measure_together(lab, list(cells.values()), samples, errors)
        for part in chosen:
            own = [row for row in rows if row.part == part]
            keys = dict.fromkeys(cell[1:] for row in own for cell in row.cells)
            if keys.keys() & cells.keys():
                yield part, {"comparisons": [judge(row, samples) for row in own],
                             "errors": [text for key in keys for text in errors.get(key, [])]}
