//! Following a rotated secret's old value to its copies, and to the generator that made it.

mod adoption;
mod findings;
mod hidden;
mod past;
mod reason;
mod unread;

pub use adoption::{Adoptions, with_adoption};
pub use findings::{CopySearch, add_findings};
pub use hidden::hidden_adoptions;
pub use past::Pasts;
pub use unread::secrets_to_read;
