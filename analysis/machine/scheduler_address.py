"""What counts as a scheduler's address."""

import re

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.machine.preferences import read_preferences

_ADDRESS = re.compile(r"(?:(tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})/?")


def checked_address(text: str) -> str:
    """As Dask writes it. With no scheme, it is encrypted if this computer has a certificate."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or not 0 < int(match[3]) < 2**16:
        raise InputError(
            f'"{text}" is not a scheduler\'s address. Give it as the scheduler prints it, such '
            "as tls://head:8786 or tcp://head:8786."
        )
    scheme = match[1] or ("tls" if read_preferences().tls_certificate else "tcp")
    return f"{scheme}://{match[2]}:{match[3]}"
