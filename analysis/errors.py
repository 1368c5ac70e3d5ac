"""The two ways in which work ends early without being a bug."""


class InputError(Exception):
    """Bad input. The message is shown as it is, so it names the file, the place and the remedy."""


class Cancelled(Exception):
    """The user stopped the job."""
