"""The ways in which work ends early without being a bug."""


class InputError(Exception):
    """Bad input. The message is shown as it is, so it names the file, the place and the remedy."""


class Cancelled(Exception):
    """The user stopped the job."""


class Unfounded(InputError):
    """The results that an analysis builds on give it no ground. Nothing needs mending."""
