"""From what already runs to an environment.

An input is read into the provider's attributes, and the short spec is derived from those. That spec is rendered with
the functions that stacks use, and whatever still differs becomes `overrides`.
"""
