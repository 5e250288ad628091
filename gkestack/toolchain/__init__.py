"""Installs Node, Terraform, OpenTofu, the providers and cdktf into a virtual environment."""
