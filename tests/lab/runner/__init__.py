"""Stages incidents with real Terraform, lets tfmend repair them, and judges the result."""
