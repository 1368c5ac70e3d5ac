"""A Dask client on a thread of its own, so that every wait for the network can be cancelled."""

import asyncio
import logging
import ssl
import threading
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker, Security
from distributed.comm.core import FatalCommClosedError
from distributed.utils import silence_logging_cmgr
from distributed.versions import VersionMismatchWarning

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.preferences import Preferences

T = TypeVar("T")

CONNECT_SECONDS = 10.0
_SILENT_SECONDS, _CLOSE_SECONDS = 120, 1
_ROLL_CALL_SECONDS, _LOOK_SECONDS = 0.5, 0.1
_TLS_FILES = ("tls_ca_file", "tls_client_cert", "tls_client_key")


class WorkerLost(Exception):
    """It died or left, and its work can go to another."""


class Link:
    client: Client

    def __init__(self, address: str, loop: asyncio.AbstractEventLoop) -> None:
        self.address, self._loop = address, loop
        self.workers: dict[str, int] = {}  # their threads, by address
        self._watching: asyncio.Task[None] | None = None

    def ask(self, call: Callable[[], Awaitable[T]], progress: Progress, worker: str = "") -> T:
        """Await the call on the client's thread. Raises WorkerLost if the worker it needs goes."""

        async def called() -> T:
            return await call()

        answer = asyncio.run_coroutine_threadsafe(called(), self._loop)
        try:
            while not wait([answer], _LOOK_SECONDS).done and not answer.cancelled():
                progress.update(0)
                self.check(worker)
            return answer.result()
        except (OSError, KeyError, CancelledError, KilledWorker) as error:
            self.check()
            if worker:
                raise WorkerLost from error
            raise
        finally:
            answer.cancel()

    def check(self, worker: str = "") -> None:
        if self._watching and (self._watching.done() or self.client.status != "running"):
            raise InputError(
                f"The connection to the scheduler at {self.address} was lost. Finished results "
                "are kept; run again once it is back."
            )
        if worker and worker not in self.workers:
            raise WorkerLost

    async def call_roll(self) -> None:
        self.workers = await asyncio.wait_for(self.client.nthreads(), _SILENT_SECONDS)

    async def connect(self, security: Security) -> None:
        self.client = Client(
            self.address,
            security=security,
            timeout=CONNECT_SECONDS,
            asynchronous=True,
            set_as_default=False,
        )
        await self.client
        await self.call_roll()
        self._watching = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        """Ends when the scheduler is lost."""
        with suppress(OSError):
            while self.client.status == "running":
                await self.call_roll()
                await asyncio.sleep(_ROLL_CALL_SECONDS)

    async def close(self) -> None:
        with suppress(OSError):
            await self.client.close(timeout=_CLOSE_SECONDS)


@contextmanager
def linked(address: str, preferences: Preferences, progress: Progress) -> Iterator[Link]:
    security = _security(address, preferences)
    # Syntrace makes its own comparison, and says in one message what Dask would log at length.
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)
    with silence_logging_cmgr(logging.CRITICAL), _running_loop() as loop:
        link = Link(address, loop)
        try:
            try:
                link.ask(lambda: link.connect(security), progress)
            except OSError as error:
                raise _unreachable(address, error) from error
            yield link
        finally:
            asyncio.run_coroutine_threadsafe(link.close(), loop).result()


@contextmanager
def _running_loop() -> Iterator[asyncio.AbstractEventLoop]:
    runner, stop = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop), asyncio.Event()
    loop = runner.get_loop()

    def serve() -> None:
        with runner:
            runner.run(stop.wait())

    thread = threading.Thread(target=serve, name="dask client", daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()


def _security(address: str, preferences: Preferences) -> Security:
    """Files that the preferences do not name come from Dask's own configuration."""
    if not address.startswith("tls://"):
        if (security := Security()).require_encryption:
            raise InputError(
                f"Dask is configured to require encryption, which {address} lacks. "
                "Give an address that starts with tls://."
            )
        return security
    chosen = preferences.tls_authority, preferences.tls_certificate, preferences.tls_key
    roles = zip(_TLS_FILES, chosen, strict=True)
    named: dict[str, Any] = {role: str(Path(file).expanduser()) for role, file in roles if file}
    security = Security(require_encryption=True, **named)
    remedy = "Name the authority, your certificate and its key in Settings or Dask's configuration."
    try:
        context = security.get_connection_args("client")["ssl_context"]
    except OSError as error:
        files = ", ".join(filter(None, (getattr(security, role) for role in _TLS_FILES)))
        why = "not a certificate and its key" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"The TLS files {files} cannot be used ({why}). {remedy}") from error
    if context is None:
        raise InputError(f"{address} needs TLS files. {remedy}")
    return security


def _unreachable(address: str, error: OSError) -> InputError:
    if isinstance(error, FatalCommClosedError):
        return InputError(
            f"No TLS connection could be made with {address}. Check that the scheduler uses TLS, "
            "and that the authority that you named signed both its certificate and yours."
        )
    tls = " and accepts your certificate" if address.startswith("tls://") else ""
    return InputError(
        f"No Dask scheduler answers at {address}. Check the address and whether it starts with "
        f"tcp:// or tls://, that the scheduler runs{tls}, and that no firewall lies between. "
        "To run on this computer, turn the cluster off in Settings, or leave out --scheduler."
    )
