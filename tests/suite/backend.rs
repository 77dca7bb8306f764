//! Reading and writing states where they live.
