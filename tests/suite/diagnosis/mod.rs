//! What is found, and what is recommended, for each store and each kind of evidence.

mod aws;
mod azure;
mod consumers;
mod evidence;
mod google;
mod imports;
mod old_ids;
mod old_values;
mod put_back;
mod spellings;
mod vault;
mod warnings;
