//! From a state and the evidence to findings.
//!
//! facts (`knowledge`) → faults (`classify`) → candidate repairs (`producers`, `dropped`, `consumers`) →
//! every rule on every candidate (`rules`) → one recommendation (`choose`) → words

mod case;
mod causes;
mod certificates;
mod changed_ids;
mod choose;
mod circles;
mod classify;
mod configured_value;
mod consumers;
mod copies;
mod diagnose;
mod directing;
mod draft;
mod dropped;
mod ephemeral;
mod expiry;
mod failures;
mod fault;
mod finding;
mod hard_coded;
mod imports;
mod intent;
mod knowledge;
pub mod log;
mod notes;
mod object_key;
mod old_name;
mod old_parent;
mod outlook;
mod outside_keys;
mod producers;
mod readers;
mod refill;
mod renames;
mod restoration;
mod rule;
mod rules;
mod situation;
mod spelling;
mod state_facts;
mod state_faults;
mod store_rules;
mod stores;
mod supply;
mod timeline;
mod trust;
mod unsaved;
mod unwritten;
mod versionless;
mod wording;

pub use case::{Case, UnsavedState};
pub use causes::Cause;
pub use consumers::Places;
pub use copies::secrets_to_read;
pub use diagnose::{Diagnosis, diagnose};
pub use dropped::{LostInstances, StaysOut};
pub use fault::{Exemption, Kind, ReferenceStatus, Stale};
pub use finding::{Adoption, Attribute, Choice, EvidenceLine, Finding, Refill, Remedy, RenewalStep, Repair, Site};
pub use restoration::{Restoration, RestoreStep};
pub use rule::{Rule, RuleCheck};
pub use rules::RULES;
pub use timeline::{Timeline, TimelineHolder, TimelineVersion};
pub use unsaved::{Merge, PushPlan};
