//! Live checks against a server on loopback.
