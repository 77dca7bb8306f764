//! What is found, and what is recommended, for each store and each kind of evidence.

mod aws;
mod azure;
mod consumers;
mod evidence;
mod google;
mod imports;
mod put_back;
mod spellings;
mod vault;
mod warnings;
