"""The stack of environments/_bootstrap.yaml."""

from collections.abc import Sequence

from constructs_lib.bindings import Construct, TerraformStack
from constructs_lib.bootstrap import Bootstrap
from gkestack.bootstrap import STACK, load_bootstrap
from gkestack.resolve import Resolved


class BootstrapStack(TerraformStack):
    def __init__(self, scope: Construct, environments: Sequence[Resolved]) -> None:
        file = load_bootstrap(environments)
        super().__init__(scope, STACK)
        self.bootstrap = Bootstrap(self, file, environments)
        # Resources of your own may need more roles. Give `self.bootstrap.diff_account` and each of
        # `self.bootstrap.deploy_accounts` a `gkestack.ci.access.Need(project, role)` with their method `meet`.
