"""Deploys with real Terraform and the real provider, against the stand-in for Google's APIs."""
