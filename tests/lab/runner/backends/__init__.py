"""Stand-ins for the state backends that have no server of their own to run."""
