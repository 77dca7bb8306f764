//! The certificates and credentials that a state's own instances have made.

use jiff::Timestamp;

use super::certificate::Certificate;
use super::types::{ExpiringType, Renewal};
use crate::state::{Mode, Node, State};
use crate::stores::{ProviderName, Target};

/// A shorter id or password would be found by chance.
const SHORTEST_HELD: usize = 12;

/// It has no `Debug`, as `held_as` may be a password.
pub struct Issued {
    pub instance: usize,
    pub noun: &'static str,
    pub certificate: Option<Certificate>,
    pub end: Option<Timestamp>,
    /// The attribute that `end` is read from, unless the certificate gives it.
    pub end_attribute: Option<&'static str>,
    pub held_as: Option<String>,
    pub renewal: Renewal,
    /// Where its store records whether it is revoked.
    pub record: Option<Target>,
}

impl Issued {
    /// Only the instances of a type with a row are parsed. A deposed one is no longer in use.
    pub fn all_in(state: &State) -> Vec<Self> {
        let (mut all, mut last_without_row) = (Vec::new(), "");
        for (index, resource) in state.resources.iter().enumerate().filter(|(_, it)| it.mode == Mode::Managed) {
            // Resources of one type stand together, and every scan comes through here.
            if *resource.type_name == *last_without_row {
                continue;
            }
            let Some(row) = ExpiringType::of(&resource.type_name) else {
                last_without_row = &resource.type_name;
                continue;
            };
            let current = state.instances_of(index).filter(|&instance| state.instances[instance].deposed.is_none());
            all.extend(current.map(|instance| Self::of(state, instance, row)));
        }
        all
    }

    fn of(state: &State, instance: usize, row: &ExpiringType) -> Self {
        let attributes = state.attributes(instance);
        let text = |pointer: Option<&str>| attributes.at(pointer?).and_then(Node::as_plain);
        let certificate = text(row.certificate).and_then(Certificate::of_attribute);
        let through_provider = |target: Target| {
            let provider = ProviderName::of_instance(target.store(), state, instance);
            target.through(&provider)
        };
        Self {
            instance,
            noun: row.noun,
            end: certificate.as_ref().map(|it| it.end).or_else(|| time_of(text(row.end)?)),
            end_attribute: row.end.filter(|_| certificate.is_none()),
            held_as: text(row.held_as).filter(|text| text.len() >= SHORTEST_HELD).map(str::to_owned),
            renewal: (row.renewal)(&attributes),
            record: (row.record)(&attributes).map(through_provider),
            certificate,
        }
    }
}

/// Providers record zero, or the year 1, for a certificate that is not issued yet.
fn time_of(text: &str) -> Option<Timestamp> {
    let time = match text.parse() {
        Ok(seconds) => Timestamp::from_second(seconds).ok()?,
        Err(_) => text.parse().ok()?,
    };
    (time > Timestamp::UNIX_EPOCH).then_some(time)
}
