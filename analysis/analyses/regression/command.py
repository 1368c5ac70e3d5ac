"""`regress`: regression and contrasts, with their verdict."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from syntrace.analysis.analyses.regression.command_inputs import enrolled, read_study
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.analyses.regression.step import Regressed
from syntrace.analysis.analyses.regression.tables import estimate_header, estimate_lines
from syntrace.analysis.analyses.regression.tasks import forewarnings, tasks_of
from syntrace.analysis.analyses.trials.predictors import Predictor, find_predictor, predictors_of
from syntrace.analysis.console.brain_inputs import add_mesh_flags
from syntrace.analysis.console.data_flags import add_data_flags
from syntrace.analysis.console.flags import (
    Commands,
    add_command,
    add_settings,
    console_progress,
    make_folder,
    read_settings,
    say,
)
from syntrace.analysis.console.printing import print_clusters
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.effects.cluster_table import cluster_columns, labelled, write_columns
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.effects.state import Reporting
from syntrace.analysis.io.files import file_name, replacing, write_text
from syntrace.analysis.io.tables import exported_line
from syntrace.analysis.remote.machines import machines_for
from syntrace.analysis.spaces.nifti import write_nifti
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.corrections import corrected_clusters
from syntrace.analysis.stimuli.categories import Level, category, qualified
from syntrace.analysis.study.enrolment import Enrolment
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.store import ResultStore


def add_commands(commands: Commands) -> None:
    summary = "Regress trials on predictors, or contrast conditions, and test the group."
    regress = add_command(commands, "regress", summary, _regress, GroupSettings)
    add_settings(regress, ItemSettings, but="seed")
    add = regress.add_argument

    def repeated(flag: str, metavar: str, explained: str, **more: Any) -> None:
        add(flag, action="append", default=[], metavar=metavar, help=explained, **more)

    repeated("--predictor", "COLUMN", "tested, with the rest in the model", required=True)
    repeated("--control", "COLUMN", "in the model, and not tested")
    repeated("--interaction", "A:B", "tested too; B may be a participant's group or covariate")
    repeated("--levels", "[COLUMN=]A,B", "contrast A less B, and leave out other levels")
    repeated("--number", "COLUMN", "a quantity, although its few values look like codes")
    repeated("--real-value", "X", "a value here, such as -999, and no missing code", type=float)
    repeated("--include", "NAME", "count this participant despite few trials")
    add("--items", type=Path, metavar="TABLE", help="columns of the items, joined by id")
    add("--covariates", type=Path, metavar="TABLE", help='with the column "participant"')
    add("--no-proposed-sets", action="store_true", help="never form sets from shared words")
    add("--start-ms", type=float, metavar="X", help="the first time to test")
    add("--end-ms", type=float, metavar="X", help="the last time to test")
    explained = "each place's mean between these ms is a covariate, in place of subtraction"
    add("--baseline-covariate", type=float, nargs=2, metavar=("FROM", "TO"), help=explained)
    add_data_flags(regress)
    add_mesh_flags(regress)


def _regress(options: argparse.Namespace) -> None:
    group, item_test = read_settings(GroupSettings, options), read_settings(ItemSettings, options)
    study = read_study(options).edited(group=group, item_test=item_test)
    enrolments = enrolled(options, study)
    study, model = _with_model(options, study, enrolments)
    plan = Plan(study, enrolments, ResultStore(options.out))  # no predictor here needs a result
    warned = forewarnings(plan, model)
    for warning in warned:
        say(f"Warning: {warning}")
    tasks = tasks_of(plan, model, set())
    if fault := tasks[0].problem or ("" if options.scheduler else tasks[0].too_large):
        raise InputError(fault)
    make_folder(options.out)
    progress, step, results = console_progress(), tasks[0].step, list[Regressed]()
    with machines_for(options.scheduler, options.threads, progress) as machines:
        requests = [task.request() for task in tasks]
        machines.run(step, tasks[0].settings, requests, progress, results.insert)
    assert enrolments[0].participant
    found = {":".join(term): each for term, each in zip(model.terms, results, strict=True)}
    _write(options.out, model, found, enrolments[0].participant.space, warned)
    write_text(options.out / "methods.txt", f"{step.methods(tasks[0].settings)}\n")


def _with_model(
    options: argparse.Namespace, study: RegressionStudy, enrolments: list[Enrolment]
) -> tuple[RegressionStudy, Regression]:
    """The study with the kinds of columns that the flags imply, and the model."""
    offered = predictors_of(study, enrolments, "", labels=True)
    interactions = tuple(tuple(text.split(":")) for text in options.interaction)
    tested = [*options.predictor, *(name for names in interactions for name in names)]
    used = {name: find_predictor(offered, name) for name in (*tested, *options.control)}
    levels = dict(_levels(text, {name: used[name] for name in tested}) for text in options.levels)
    kinds = {find_predictor(offered, name).qualified: "number" for name in options.number}
    kinds |= {used[name].qualified: "category" for name in levels}
    for name, own in used.items():
        if not own.categorical or own.qualified in kinds:
            continue
        if name in tested and len(own.levels) != 2:
            raise InputError(
                f'"{name}" holds categories: {listed(own.levels, 12)}. Choose two to contrast with '
                f"--levels A,B. If it is a quantity, add --number {name}."
            )
        if name in tested:
            levels[name] = own.levels[0], own.levels[1]
        else:
            say(f"The control {name} is taken as categories: {listed(own.levels)}.")
    columns = [own.column for own in used.values()]
    names = (*columns, *(qualified(c, level) for c in columns for level in get_args(Level)))
    try:
        real = dict.fromkeys(names, options.real_value) if options.real_value else {}
        return study.edited(column_kinds=kinds, real_values=real), Regression(
            predictors=options.predictor,
            controls=options.control,
            interactions=interactions,
            levels=levels,
            start_ms=options.start_ms,
            end_ms=options.end_ms,
            baseline_ms=options.baseline_covariate,
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{fault['loc'][0]} cannot be {fault['input']}. {fault['msg']}."
        ) from error


def _levels(text: str, tested: Mapping[str, Predictor]) -> tuple[str, tuple[str, str]]:
    """Without a column, it is the one that has both levels, or else the only one."""
    column, equals, values = text.partition("=")
    named = bool(equals) and column in tested
    levels = [*map(category, (values if named else text).split(","))]
    if len(levels) != 2:
        raise InputError(f"--levels is {text}. Give two, as A,B or COLUMN=A,B.")
    having = [name for name, own in tested.items() if set(levels) <= set(own.levels)]
    categorical = [name for name, own in tested.items() if own.categorical]
    if len(fitting := [column] if named else having or categorical or [*tested]) > 1:
        raise InputError(f"--levels {text} could be of {listed(fitting)}. Give it as COLUMN=A,B.")
    return fitting[0], (levels[0], levels[1])


def _write(
    out: Path, model: Regression, found: dict[str, Regressed], space: Space, said: list[str]
) -> None:
    tables = []
    for (name, result), term in zip(found.items(), model.terms, strict=True):
        others = [other.test_p for other in found.values() if other is not result]
        corrected = corrected_clusters(result.p, others, Reporting().correction)
        table = {"predictor": [name] * len(result.p), **cluster_columns(result, space, corrected)}
        tables.append(labelled(table, data="simulated" if result.simulated else ""))
        about: dict[str, object] = {"measure": model.name_of(term), "values": "t"}
        write_nifti(out / file_name(f"t-{name}.nii.gz"), result, space, about)
        print(model.name_of(term))
        outcome = result.verdict()
        if result.values.size == 1:
            t = f"t({result.df:.3g}) = {result.values.item():.2f}"
            outcome = f"{result.size_at(0, 0)}, {t}. {outcome}"
        numbers = result.significant.tolist() if result.values.size > 1 else []
        fresh = replace(result, notes=[note for note in result.notes if note not in said])
        print_clusters(fresh, outcome, table, numbers)
        said = [*said, *fresh.notes]
    write_columns(out / "clusters.tsv", *tables)
    with (
        replacing(out / "estimates.tsv") as path,
        path.open("w", encoding="utf-8", newline="") as file,
    ):
        file.write(exported_line(estimate_header(result, space)))
        for name, result in found.items():
            file.writelines(estimate_lines(result, space, name))
