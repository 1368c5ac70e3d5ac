"""What counts as a scheduler's address."""

import re

from syntrace.analysis.errors import InputError

_ADDRESS = re.compile(r"(?:(tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})/?")


def checked_address(text: str) -> str:
    """As Dask writes it. With no scheme, it is plain TCP."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or not 0 < int(match[3]) < 2**16:
        raise InputError(
            f'"{text}" is not a scheduler\'s address. Give it as the scheduler prints it, such '
            "as tls://head:8786 or tcp://head:8786."
        )
    return f"{match[1] or 'tcp'}://{match[2]}:{match[3]}"
