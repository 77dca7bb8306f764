//! A resource's namespace is relative to the provider's.

use crate::diagnosis::rule::{Objection, Outcome, Rule, RuleCheck};
use crate::diagnosis::situation::Producer;
use crate::stores::Target;

pub const RULE: Rule = Rule {
    id: "vault-outer-namespace",
    reason: "A recover command has only the resource's own namespace. The one in VAULT_NAMESPACE must go before \
             it.",
    check: RuleCheck::Producer(check),
};

fn check(producer: &Producer, outcome: Outcome) -> Option<Objection> {
    let is_in_namespace = matches!(producer.target(), Target::Vault(secret) if !secret.namespace().is_empty());
    (is_in_namespace && outcome == Outcome::Recovered)
        .then(|| Objection::caution("If VAULT_NAMESPACE is set, put it before the command's own namespace."))
}
