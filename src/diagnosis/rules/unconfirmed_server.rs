//! On the wrong server, everything looks deleted.

use crate::diagnosis::fault::Kind;
use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;

pub const RULE: Rule = Rule {
    id: "unconfirmed-server",
    reason: "A state does not record a Vault server's address, and a provider block need not give it. If nothing on the server that was asked matches \
             the state, a forget comes with a caution. If more of the state is missing there than found, \
             everything is `unverified` instead.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_unconfirmed = producer.surroundings.unconfirmed_servers.contains(&producer.target().provider_name());
    let check = producer
        .store
        .server_check()
        .filter(|_| is_unconfirmed && outcome == Outcome::Absent && producer.kind() == Some(Kind::Gone))?;
    Some(Objection::caution(check.caution))
}
