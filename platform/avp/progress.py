"""How long work tells its caller what is happening. Only the command line prints."""


class Progress:
    """Ignores everything; subclass it to show something."""

    def start(self, stage: str, total: int) -> None:
        """A new stage of ``total`` steps begins, and the one before is over."""

    def advance(self, steps: int = 1) -> None:
        """Some steps of the current stage are done."""

    def warn(self, message: str) -> None:
        """Something that the user should know."""


SILENT = Progress()
