//! The findings for one certificate or credential that ends: one for its issuer, and one for each holder.

use std::collections::BTreeMap;

use super::ending::{Ending, Issuer};
use crate::diagnosis::case::Case;
use crate::diagnosis::choose::{Candidate, choose};
use crate::diagnosis::draft::{Draft, DraftCause};
use crate::diagnosis::fault::Kind;
use crate::diagnosis::finding::{Attribute, EvidenceLine, Finding, Remedy, RenewalStep, Repair, Site};
use crate::diagnosis::rule::Outcome;
use crate::evidence::Origin;
use crate::plan::Action;
use crate::stores::expiring::{Holding, Renewal};
use crate::stores::{Holder, MASK, Role};
use crate::words::{ago, date, within};

/// Four bytes of a serial number tell two certificates of one name apart.
const SERIAL_SHOWN: usize = 11;
const PUT_NEW: &str = "get a new certificate, and put it in place of this one";

pub fn findings(case: Case, ending: &Ending) -> Vec<Finding> {
    let own_issuer = ending.issuer.filter(|issuer| issuer.stack.is_none());
    let issuing = own_issuer.map(|issuer| Holder::Instance(issuer.issued.instance));
    let mut holders: BTreeMap<_, Vec<_>> = issuing.into_iter().map(|holder| (holder, Vec::new())).collect();
    ending.holdings.iter().for_each(|holding| holders.entry(holding.holder).or_default().push(holding));
    let name = name(case, ending);
    let finding = |(holder, holdings): (Holder, Vec<&Holding>)| {
        let (role, (step, text)) = match own_issuer {
            Some(issuer) if issuing == Some(holder) => (Role::Producer, of_issuer(case, ending, issuer)),
            _ => (holder.role_as_user(case.state), of_holder(case, ending, holder)),
        };
        let attributes = attributes(ending, role, &holdings);
        let draft = Draft { attributes, ..draft(case, ending, name.clone(), Site::Held(holder), role) };
        let repair = if step == RenewalStep::Apply { Repair::Apply } else { Repair::None };
        let decision = choose(vec![Candidate::new(repair, text, Remedy::Nothing, Outcome::AsItIs)], None, |_, _| None);
        Finding { renewal: Some(step), ..draft.finish(case.state, decision) }
    };
    holders.into_iter().map(finding).collect()
}

/// A certificate that stands only in secrets is a part of their values, so its name is not shown.
fn name(case: Case, ending: &Ending) -> String {
    let is_public = ending.holdings.iter().any(|holding| !holding.is_secret);
    if let Some(certificate) = ending.certificate.as_ref().filter(|_| is_public) {
        let serial = certificate.serial.get(..SERIAL_SHOWN).unwrap_or(&certificate.serial);
        let more = if serial == certificate.serial { "" } else { "…" };
        let name = certificate.common_name.as_deref().unwrap_or("with no name");
        return format!("certificate {name} (serial {serial}{more})");
    }
    if let Some(issuer) = ending.issuer {
        return format!("the {} of {}", issuer.issued.noun, issuer.name());
    }
    let holder = ending.holdings.first().map(|holding| holding.holder.label(case.state)).unwrap_or_default();
    format!("a certificate in {holder} (until {})", ending.end().map(date).unwrap_or_default())
}

fn attributes(ending: &Ending, role: Role, holdings: &[&Holding]) -> Vec<Attribute> {
    let attribute = |path: &str, reference: String| Attribute { path: path.to_owned(), reference, current: None };
    let end_attribute = ending.issuer.and_then(|issuer| issuer.issued.end_attribute).filter(|_| role == Role::Producer);
    if let Some((pointer, end)) = end_attribute.zip(ending.end()) {
        return vec![attribute(&pointer.trim_start_matches('/').replace("/0/", "[0]."), end.to_string())];
    }
    let shown = |holding: &Holding| match &ending.certificate {
        Some(certificate) if !holding.is_secret => format!("serial {}", certificate.serial),
        _ => MASK.to_owned(),
    };
    let mut attributes: Vec<_> = holdings.iter().map(|holding| attribute(&holding.path, shown(holding))).collect();
    attributes.dedup();
    attributes
}

fn draft(case: Case, ending: &Ending, name: String, site: Site, role: Role) -> Draft {
    let end = ending.end().unwrap_or(case.now);
    let (summary, evidence, if_left_alone) = match ending.revoked() {
        Some((at, origin)) => (
            format!("revoked {}", ago(at, case.now)),
            EvidenceLine::new(origin, format!("it was revoked on {}", date(at))),
            "A plan does not notice a revocation. Whatever checks for one refuses the certificate.",
        ),
        None if end <= case.now => (
            format!("expired {}", ago(end, case.now)),
            EvidenceLine::new(Origin::State, format!("it expired on {}", date(end))),
            "Whatever checks the expiry date refuses it.",
        ),
        None => (
            format!("expires {}", within(end, case.now)),
            EvidenceLine::new(Origin::State, format!("it expires on {}", date(end))),
            "Unless it is renewed, it stops working on that date.",
        ),
    };
    Draft {
        evidence: vec![evidence],
        if_left_alone: if_left_alone.to_owned(),
        expires_at: ending.end().filter(|_| ending.revoked().is_none()),
        ..Draft::new(site, role, Kind::Outdated, DraftCause::Named(name), summary)
    }
}

fn of_issuer(case: Case, ending: &Ending, Issuer { issued, .. }: &Issuer) -> (RenewalStep, String) {
    let change = case.evidence.plan().map(|plan| plan.change_of_recorded(&case.state.address(issued.instance)));
    match change.flatten().map(|change| change.action) {
        Some(Action::Replace | Action::Create) => return (RenewalStep::Apply, "this plan makes a new one".to_owned()),
        Some(Action::Delete | Action::Forget) => return (RenewalStep::Follow, "this plan removes it".to_owned()),
        _ => {}
    }
    let margin = match issued.renewal {
        Renewal::ByHand(text) => return (RenewalStep::ByHand, text.to_owned()),
        Renewal::Upload => return (RenewalStep::ByHand, PUT_NEW.to_owned()),
        Renewal::Terraform { margin } => margin,
    };
    let due = ending.end().zip(margin).and_then(|(end, margin)| end.checked_sub(margin).ok());
    // Some releases of a provider renew in place. A plan that leaves the instance alone renews nothing.
    let may_change = change.is_none_or(|change| change.is_some_and(|it| it.action == Action::Update));
    let is_due = case.state.instances[issued.instance].tainted || due.is_some_and(|due| due <= case.now);
    if is_due && may_change {
        return (RenewalStep::Apply, "the next apply issues a new one".to_owned());
    }
    let text = "issue a new one with -replace";
    match due.filter(|due| ending.revoked().is_none() && *due > case.now) {
        Some(due) => (RenewalStep::Replace, format!("{text}. A plain apply renews it only after {}", date(due))),
        None => (RenewalStep::Replace, format!("{text}. A plain apply does not renew it")),
    }
}

fn of_holder(case: Case, ending: &Ending, holder: Holder) -> (RenewalStep, String) {
    let is_read = holder.role_as_user(case.state) == Role::Reader;
    let Some(issuer) = ending.issuer else {
        let text = if is_read { "renew it at its source; the next plan reads it again" } else { PUT_NEW };
        return (RenewalStep::ByHand, text.to_owned());
    };
    if issuer.stack.is_some() {
        return (RenewalStep::Follow, format!("renew {} first; then give this the new one", issuer.name()));
    }
    // A state records no dependencies of an output.
    if holder.instance().is_none_or(|instance| case.state.depends_on(instance, issuer.issued.instance)) {
        return (
            RenewalStep::Follow,
            format!("it depends on {}: check that the plan which renews that changes this too", issuer.name()),
        );
    }
    (RenewalStep::ByHand, format!("give it the new one by hand: it does not depend on {}", issuer.name()))
}
