//! Credentials and live checks.
