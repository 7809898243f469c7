"""What a rule about the package as a whole is given."""

from headerlint.checks.context import RuleContext
from headerlint.context.run import Run


class PackageContext(RuleContext):
    def __init__(self, run: Run) -> None:
        super().__init__(setup.name for setup in run.setups)
        self.target = run.target
