//! Reading error logs.
