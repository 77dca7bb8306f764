//! Reading Terraform's errors out of a log.
