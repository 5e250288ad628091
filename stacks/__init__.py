"""The app's stacks."""

from stacks.platform_stack import PlatformStack

__all__ = ["PlatformStack"]
