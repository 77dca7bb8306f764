//! What the configuration declares, ignores and types in.
