"""The flags by which a command chooses its model and probes."""

import argparse
from pathlib import Path

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depths import (
    DEFAULT_MODEL,
    DepthReader,
    open_reader,
    probes_for,
)
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probes import read_probes, shipped_probes


def add_model_flags(parser: argparse.ArgumentParser, probes: bool = True) -> None:
    parser.add_argument("--model", metavar="NAME", help="a Hugging Face name or a local folder")
    if probes:
        parser.add_argument("--probes", type=Path, metavar="FILE", help="made by probe-train")


def reader_from(options: argparse.Namespace, progress: Progress) -> DepthReader:
    model, probes = options.model, options.probes and read_probes(options.probes)
    if model and Path(model).is_dir():
        from syntrace.analysis.models.transformer.encoder import Encoder

        encoder = Encoder(Path(model))
        made_for_it = (
            p for p in shipped_probes().values() if p.card.fingerprint == encoder.fingerprint
        )
        reader = DepthReader(encoder, probes or next(made_for_it, probes_for(DEFAULT_MODEL)), model)
    elif probes:
        reader = open_reader(probes, fetch_model(model, progress) if model else None, progress)
    else:
        reader = open_reader(probes_for(model or DEFAULT_MODEL), None, progress)
    reader.encoder.use_threads(options.threads)
    return reader
