//! The rules that only this store needs.

pub mod awaited_recovery;
pub mod name_case;
pub mod other_subscription;
pub mod recovered_vault;
pub mod version_dates;
