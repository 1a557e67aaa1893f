"""Counterfoil's router beside semantic-router: same encoder, same cases, same run.

The two take turns on each case, and each encodes the message afresh. Then the cases go through
the gateway of a scratch installation. It needs the extra `benchmark-routing`, in an environment
of its own: semantic-router wants an older `openai` than constraints.txt has.

Usage: python -m tests.benchmarks.routing_speed DATA/*
"""

import asyncio
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median, quantiles

import numpy as np
import psutil
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import DenseEncoder
from threadpoolctl import threadpool_limits

from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.supervisor_router.lobs import Source
from supervisor_router.engine.builder import card_examples, fit
from supervisor_router.engine.scoring import request_of
from tests.support.routing import CARDS, SIMILAR, arranged_by, encoder
from tests.support.routing_data import DataSet
from tests.support.stack import UNLIMITED, Stack

_REST_SECONDS = 20


class SameEncoder(DenseEncoder):
    def __call__(self, docs):
        return [encoder().encode(doc)[0].tolist() for doc in docs]

    async def acall(self, docs):
        return self(docs)


def their_router(data):
    examples = defaultdict(list)
    for example in card_examples(data.definition):
        examples[example.agent].append(example.text)
    routes = [Route(name=name, utterances=texts) for name, texts in examples.items()]
    return IndexedRouter(SameEncoder(name="same"), routes, aggregation="max")


def timed(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - start) * 1000


def afresh(call, *arguments):
    encoder().encode.cache_clear()
    return timed(call, *arguments)


def their_accuracy(theirs, cases):
    """With the best threshold for these very cases, which flatters it. It takes no history."""
    picks = [theirs(case.query) for case in cases]
    return max(
        fmean(
            (pick.name if pick.confidence >= threshold else None) == case.agent
            for pick, case in zip(picks, cases, strict=True)
        )
        for threshold in np.linspace(0, 1, 51)
    )


def compare(data, routing, loop, sent):
    ours, theirs = fit(data.definition, encoder().encode), their_router(data)
    # Every fourth, and distinct, so that the service has remembered none of them.
    cases = list({case.query: case for case in data.cases if case.query not in sent}.values())[::4]
    sent.update(case.query for case in cases)
    accuracy = their_accuracy(theirs, cases)
    right = fmean(ours.decide(request_of(c)).choice.agent == c.agent for c in cases)
    times = defaultdict(list)
    for case in cases:
        times["ours"].append(afresh(lambda c: ours.decide(request_of(c)), case))
        times["call"].append(afresh(theirs, case.query))
        times["acall"].append(afresh(loop.run, theirs.acall(case.query)))
        times["gateway"].append(timed(routing.route, data.name, case.query, case.history))
    own, call, acall = (median(times[name]) for name in ("ours", "call", "acall"))
    gateway = quantiles(times["gateway"], n=20)[-1]
    print(
        f"{data.name:14} right: {right:.1%}, semantic-router {accuracy:.1%}; "
        f"median ms: {own:.2f}, semantic-router {call:.2f} ({own / call:.2f}x), "
        f"its async call {acall:.2f} ({own / acall:.2f}x); "
        f"gateway p95 {gateway:.1f} ms ({gateway / call:.1f}x)",
        flush=True,
    )


def beside_a_fit(stack, large, small):
    """Routes in one LOB while another is calibrated, which is the heaviest thing it does."""
    routing, cases = stack.admin.client.routing, iter(small.cases[::-1] * 100)

    def route():
        case = next(cases)
        return timed(routing.route, small.name, case.query, case.history)

    alone, beside = [route() for _ in range(100)], []
    with ThreadPoolExecutor() as pool:
        fitting = pool.submit(timed, routing.calibrate, large.name, large.cases)
        while not fitting.done():
            beside.append(route())
            time.sleep(0.02)
    print(
        f"{small.name} p95 ms: {quantiles(alone, n=20)[-1]:.1f} alone, and "
        f"{quantiles(beside, n=20)[-1]:.1f} (slowest {max(beside):.0f}) "
        f"during the {fitting.result() / 1000:.0f} s in which {large.name} was calibrated"
    )


def after_an_edit(stack):
    """From saving an SOP file to the first message that goes by it."""
    routing, file, waits = stack.admin.client.routing, stack.home.folder("skills") / "sop.md", []
    file.write_text(arranged_by(CARDS[0].name), "utf-8")
    routing.put_lob("edited", CARDS, Source(url=str(file)))
    for card in CARDS[::-1] * 4:
        file.write_text(arranged_by(card.name), "utf-8")
        start = time.perf_counter()
        while routing.route("edited", SIMILAR).agent != card.name:
            time.sleep(0.02)
        waits.append(time.perf_counter() - start)
    print(f"an edit is live after {median(waits):.2f} s, at most {max(waits):.2f} s")


def at_rest(process):
    before = sum(process.cpu_times()[:2])
    time.sleep(_REST_SECONDS)
    share = (sum(process.cpu_times()[:2]) - before) / _REST_SECONDS
    status = Path(f"/proc/{process.pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    now = process.memory_info().rss / 2**20
    print(f"at rest: {share:.1%} of a core, {now:.0f} MiB; at most {peak:.0f} MiB")


def main(*folders):
    data_sets = sorted(map(DataSet.public, folders), key=lambda data: len(data.definition.agents))
    with tempfile.TemporaryDirectory() as home, Stack(Path(home), UNLIMITED) as stack:
        routing, sent = stack.admin.client.routing, set()
        with asyncio.Runner() as loop:
            for data in data_sets:
                routing.put_lob(data.name, data.definition.agents)
                assert not routing.lob(data.name).degraded
                compare(data, routing, loop, sent)
        beside_a_fit(stack, data_sets[-1], data_sets[0])
        after_an_edit(stack)
        at_rest(psutil.Process(stack.pid(ROUTER)))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
