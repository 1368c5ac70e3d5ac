"""Frames as an H.264 movie, which slides and browsers play."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from syntrace.analysis.core.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_ENCODING = [
    *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white"),  # H.264 needs even sides
    *("-c:v", "libx264", "-crf", "16", "-pix_fmt", "yuv420p", "-movflags", "+faststart"),
]


def write_mp4(path: Path, frames: "Iterator[Image]", frame_ms: int) -> None:
    """The frames are RGB and of one size."""
    from imageio_ffmpeg import get_ffmpeg_exe

    first = next(frames)
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{first.width}x{first.height}"]
    given = [*raw, "-framerate", f"1000/{frame_ms}", "-i", "-"]
    command = [get_ffmpeg_exe(), "-y", "-v", "quiet", *given, *_ENCODING, f"file:{path}"]
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with (
        suppress(BrokenPipeError),  # the encoder has stopped, and its status says so
        subprocess.Popen(command, stdin=subprocess.PIPE, creationflags=hidden) as encoder,
    ):
        assert encoder.stdin
        for frame in chain([first], frames):
            encoder.stdin.write(frame.tobytes())
    if encoder.wait():
        raise InputError("The MP4 could not be written. Choose another folder, or save a GIF.")
