"""Runs the studies of each case in turn, and prints the share of them with each outcome."""

import argparse
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits
from timing import report, report_machine, summary

Case = TypeVar("Case")


def parser_of(description: str | None, studies: int = 200) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--case", action="append", help="only this; may be repeated")
    parser.add_argument("--studies", type=int, default=studies, help="for each case")
    parser.add_argument("--seed", type=int, default=1, help="use another to try out a method")
    return parser


def measure(
    cases: Mapping[str, Case],
    outcome: Callable[[Case, Generator], Mapping[str, bool | float]],
    arguments: argparse.Namespace,
) -> None:
    if unknown := set(arguments.case or ()) - set(cases):
        raise SystemExit(f"There is no case {min(unknown)!r}. Choose from {[*cases]}.")
    report_machine()
    for name in arguments.case or cases:
        random = np.random.default_rng([arguments.seed, *name.encode()])
        before = time.process_time()
        with threadpool_limits(1):
            found = [outcome(cases[name], random) for _ in range(arguments.studies)]
        print(f"\n{name} ({time.process_time() - before:.0f} s)")
        for figure in found[0]:
            report(f"  {figure}", summary([each[figure] for each in found]))
