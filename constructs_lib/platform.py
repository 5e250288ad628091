"""A whole environment, composed of the other constructs."""

from constructs_lib.bindings import Construct, TerraformStack, literal
from constructs_lib.budget import Budget
from constructs_lib.cluster import Cluster
from constructs_lib.iam import NodeAccount
from constructs_lib.network import Network
from constructs_lib.node_pool import NodePool
from constructs_lib.providers import pin_providers, store_state
from constructs_lib.reservation import Reservation
from constructs_lib.site import Site
from constructs_lib.storage import Backup, Bucket, Disk, Filestore, Repository
from constructs_lib.workload import Workload
from gkestack import spec
from gkestack.checks import check
from gkestack.errors import CheckError
from gkestack.findings import has_errors
from gkestack.loading import EnvironmentFile


class Platform(Site):
    """A Site that makes everything of an environment. Further constructs can be added to it.

    An environment file describes its whole stack, providers and state included. A spec from Python sets
    those two only where it gives them.
    """

    def __init__(
        self,
        scope: Construct,
        environment: EnvironmentFile | spec.Environment,
        id: str = "platform",
        *,
        name: str | None = None,
    ) -> None:
        from_file = isinstance(environment, EnvironmentFile)
        settings = environment.resolved.spec if isinstance(environment, EnvironmentFile) else environment
        stack = TerraformStack.of(scope)
        if from_file or settings.given("providers"):
            pin_providers(stack, settings.providers)
        if from_file or settings.state:
            store_state(stack, settings.state)
        self._start(scope, id, environment, name)
        env = self.env
        if not from_file and has_errors(findings := check(env)):
            raise CheckError(findings)

        for service in settings.apis:
            self.enable(service)
        self.network = Network(self) if env.uses_network else None
        self.node_account = NodeAccount(self) if env.makes_node_account or settings.node_account.email else None
        self.cluster = Cluster(self) if settings.cluster.enabled else None
        self.reservations = {key: Reservation(self, key) for key in env.reservations}
        self.node_pools = {key: NodePool(self, key) for key in env.pools}
        self.disks = {key: Disk(self, key) for key in env.disks}
        # Those that receive usage logs come first.
        receivers = {bucket.usage_logs for bucket in env.buckets.values()}
        self.buckets = {
            key: Bucket(self, key) for key in sorted(env.buckets, key=lambda key: (key not in receivers, key))
        }
        self.filestores = {key: Filestore(self, key) for key in env.filestores}
        self.repositories = {key: Repository(self, key) for key in env.repositories}
        self.workloads = {key: Workload(self, key) for key in env.workloads}
        self.backup = Backup(self) if env.backup.enabled else None
        self.budget = Budget(self) if env.budget else None

        # As overrides, because CDKTF's helpers for these start Terraform each time.
        if settings.imports:
            stack.add_override("import", [{"to": to, "id": literal(found)} for to, found in settings.imports.items()])
        if settings.moved:
            stack.add_override("moved", [{"from": old, "to": new} for old, new in settings.moved.items()])
