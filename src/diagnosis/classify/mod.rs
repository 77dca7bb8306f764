//! From the facts to a reference's status. Nothing here makes English, or chooses a repair.

mod container;
mod exemptions;
mod form;
mod mention;
mod object;
mod relocated;
mod versions;

pub use container::status_of_reference;
pub use mention::status_of_mention;
