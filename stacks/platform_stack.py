"""The stack of one environment file."""

from constructs_lib import Platform
from constructs_lib.bindings import Construct, TerraformStack
from gkestack.loading import EnvironmentFile


class PlatformStack(TerraformStack):
    def __init__(self, scope: Construct, environment: EnvironmentFile) -> None:
        super().__init__(scope, environment.name)
        self.platform = Platform(self, environment)
        # Add resources of your own here. `self.platform` has the cluster, pools, buckets and the rest.
