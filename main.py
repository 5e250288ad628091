"""One stack for each file in environments/."""

from constructs_lib import synthesis
from gkestack.loading import load_environments
from gkestack.progress import progress
from stacks import PlatformStack

with synthesis() as app:
    for environment in progress(load_environments(), "Synthesizing"):
        PlatformStack(app, environment)
