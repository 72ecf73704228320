"""How one broker's cost grows, with persistent messages over STOMP.

The processor time is that of all the broker's processes, which a busy machine changes far less than
it does a rate."""

import json
import statistics
from collections.abc import Iterator

import applications
import load
import usage
from brokers import Weir
from lab import MIB, Failure, Lab, Table

COST = ["Messages/s", "Processor µs a message"]
IN_FLIGHT_BYTES = 4 * MIB  # for each connection
PROMPT_BYTES = 20_000_000  # under way in all: less than a hub keeps in memory
WAIT_MS = 1000
MOST_MESSAGES = 150_000
USUAL_BYTES = 800_000_000
FEWEST_MESSAGES = 40  # the first few pay for the memory that all of them use
SUSTAINED_S = 300
SUSTAINED_STEPS = 10

BUSY_LOOP = """DECLARE i INTEGER 0; DECLARE x INTEGER 1;
    WHILE i < 10000 DO SET x = MOD(x * 31 + i, 1000003); SET i = i + 1; END WHILE;
    SET body = CAST(x AS CHARACTER);"""


def cost(report: dict) -> list[float]:
    if not report["cpu_us"]:
        raise Failure("no message came back within a round; give more --seconds")
    return [statistics.median(report["rates"]), statistics.median(report["cpu_us"])]


def at_home(broker: Weir, *options) -> dict:
    lab = broker.lab
    return load.run(broker, ["--home", broker.folder, *options], lab.seconds, lab.rounds,
                    broker.next_warm_up_s())


def queues(lab: Lab) -> Iterator:
    yield Table("Queues that share the work, with 1 KiB bodies",
                ["Queues", *COST, "Of the first", "Memory, MiB"])
    first = None
    for count in 1, lab.count(100), lab.count(10_000):
        with Weir(lab) as broker:
            memory = []
            report = load.run(broker, ["--home", broker.folder, "--queues", count], lab.seconds,
                              lab.rounds, broker.next_warm_up_s(),
                              lambda _: memory.append(usage.pss_mib(broker.pids())))
        rate, cpu_us = cost(report)
        first = first or cpu_us
        yield [count, rate, cpu_us, cpu_us / first, max(memory)]


def size_rows(lab: Lab, options_by_size: dict[int, list]) -> Iterator[list]:
    """A fixed number of messages, since a round would cut through the large ones. The sizes take
    turns on one broker, so that a slow minute of the machine is not put down to one of them."""
    samples = {size: [] for size in options_by_size}
    with Weir(lab) as broker:
        for _ in range(lab.rounds):
            for size, options in options_by_size.items():
                count = lab.count(min(MOST_MESSAGES, max(USUAL_BYTES // size, FEWEST_MESSAGES)))
                before = usage.processor_seconds(broker.pids())
                report = broker.cluster.weir("bench", "--json", "--size", size, "--count", count,
                                             *options)
                used = usage.processor_seconds(broker.pids()) - before
                samples[size].append([json.loads(report.stdout)["throughput"], used / count * 1e6])
    for size, rounds in samples.items():
        rate, cpu_us = map(statistics.median, zip(*rounds))
        yield [size, rate, cpu_us, rate * size / 1e6, cpu_us * 1000 / size]


def window_options(size: int) -> list:
    window = min(max(IN_FLIGHT_BYTES // size, 1), 256)
    return ["--window", window, "--prefetch", window]


def sizes(lab: Lab) -> Iterator:
    """A body that waits is written twice, so all the rows of a table must wait alike."""
    columns = ["Bytes", *COST, "MB/s", "Processor ns a byte"]
    yield Table("The size of a body that is consumed promptly", columns)
    yield from size_rows(lab, {
        size: [*window_options(size), "--backlog", min(PROMPT_BYTES // size, 2048)]
        for size in (100, 1000, 10_000, 100_000, 1_000_000, 10_000_000)})

    yield Table("The size of a body that waits", columns)
    delay = f"AMQ_SCHEDULED_DELAY={lab.count(WAIT_MS)}"
    yield from size_rows(lab, {
        size: [*window_options(size), "--backlog", MOST_MESSAGES, "--send-header", delay]
        for size in (100_000, 1_000_000, 10_000_000, 100_000_000)})


def instances(lab: Lab) -> Iterator:
    yield Table("Instances of a flow that loops 10,000 times for each message",
                ["Instances", *COST, "Of the first rate"])
    first = None
    for count in 1, 2:
        manifest = f"groups:\n  g:\n    flows:\n      BUSY: {{instances: {count}}}\n"
        with Weir(lab) as broker, lab.scratch() as folder:
            files = applications.flow("BUSY", BUSY_LOOP)
            applications.deploy(broker.cluster, applications.write(folder, "busy", files, manifest))
            (folder / "body").write_text("1")
            rate, cpu_us = cost(at_home(broker, "--to", "BUSY.IN", "--from", "BUSY.OUT", "--body",
                                        folder / "body", "--backlog", 500))
        first = first or rate
        yield [count, rate, cpu_us, rate / first]


def sustained(lab: Lab) -> Iterator:
    step_s = max(SUSTAINED_S * lab.scale / SUSTAINED_STEPS, 0.5)
    with Weir(lab) as broker:
        rate = max(round(cost(at_home(broker))[0] / 2), 1)
        held = []
        report = load.run(
            broker, ["--home", broker.folder, "--rate", rate], step_s, SUSTAINED_STEPS, lab.scale,
            lambda _: held.append([usage.pss_mib(broker.pids()), usage.disk_mib(broker.folder)]))
    latencies = ", ".join(f"{name} {report['confirm_ms'][key]:.3g} ms" for name, key in
                          {"p50": "p50", "p99": "p99", "p99.9": "p999", "longest": "max"}.items())
    yield Table(f"Half the highest rate, {rate:,} a second, held for {report['seconds']:.0f} s",
                ["Until, s", *COST, "Memory, MiB", "Disk, MiB"],
                notes=[f"From when a message was due until its confirm: {latencies}."])
    for step, (kept, cpu_us, sizes_mib) in enumerate(zip(report["rates"], report["cpu_us"],
                                                         held[1:]), start=1):
        yield [step * step_s, kept, cpu_us, *sizes_mib]


def measure(lab: Lab, chosen: list[str]) -> Iterator[tuple[str, dict]]:
    return lab.tabulate({part.__name__: part for part in (queues, sizes, instances, sustained)},
                        chosen)
