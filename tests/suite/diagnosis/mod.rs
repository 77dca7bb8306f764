//! What is found, and what is recommended, for each store and each kind of evidence.

mod absent;
mod aws;
mod azure;
mod consumers;
mod copies;
mod dependencies;
mod evidence;
mod google;
mod imports;
mod independent_faults;
mod moves;
mod old_ids;
mod old_values;
mod overruling;
mod put_back;
mod rule_list;
mod spellings;
mod vault;
mod warnings;
