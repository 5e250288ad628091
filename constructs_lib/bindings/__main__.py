"""Loads each provider once, so that jsii unpacks and indexes it before the first synth."""

from constructs_lib.bindings import provider_class

for name in ("google", "random"):
    provider_class(name)
