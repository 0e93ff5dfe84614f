"""The failures that a user can act on. Any other exception is a bug of ours."""


class RealHpcError(Exception):
    """Shown as one plain message, without a traceback."""

    exit_code = 1


class InputError(RealHpcError):
    """Bad input. The message names the file, the line or key, and the way out."""

    exit_code = 2


class JobError(RealHpcError):
    """Work failed although its input was acceptable."""


class Stopped(RealHpcError):
    """A signal ended training after a checkpoint, so the same command carries on."""

    def __init__(self, message: str, signal_number: int = 0) -> None:
        super().__init__(message)
        self.signal_number = signal_number
