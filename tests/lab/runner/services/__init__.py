"""Stand-ins for the services that run a pipeline."""
