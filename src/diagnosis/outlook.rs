//! What the next apply does: by the plan where there is one, which overrules every prediction, and else as predicted.

use foldhash::HashMap;

use super::old_value::{Value, value};
use super::{Case, Finding};
use crate::evidence::Adoption;
use crate::harm::{self, Basis, Cause, Harm, Outlook, Subject};
use crate::plan::{Action, Change};
use crate::state::Address;
use crate::stores::{Condition, Damage, Effect, Mention, Role};

/// Returns the outlook, and for a prediction what each harm would do.
pub fn of(case: Case, findings: &mut [Finding]) -> (Outlook, Vec<Damage>) {
    let Case { state, inventory, config, evidence, others, .. } = case;
    let Some(planned) = &evidence.planned else { return predicted(case, findings) };
    let outlook = harm::judge(Subject { state, inventory, config, evidence, others }, planned);
    if outlook.basis != Basis::FailedPlan {
        overrule(case, &outlook, findings);
    }
    (outlook, Vec::new())
}

fn predicted(case: Case, findings: &[Finding]) -> (Outlook, Vec<Damage>) {
    let of_finding = |finding: &Finding| {
        let effect = (finding.harm?, finding.if_left_alone.clone());
        Some((finding.instance_address(case.state)?, finding.cause.clone(), effect))
    };
    let mut predictions: Vec<_> = findings.iter().filter_map(of_finding).collect();
    let harmed: foldhash::HashSet<_> = predictions.iter().map(|(address, ..)| address.clone()).collect();
    let tainted = (0..case.state.instances.len()).filter(|&index| case.state.instances[index].tainted);
    let adopted = case.evidence.adopted.keys().filter_map(|address| case.state.find(address));
    for instance in tainted.chain(adopted).collect::<std::collections::BTreeSet<_>>() {
        let (address, mention) = (case.state.address(instance), case.inventory.produced_by(instance));
        let is_gone = || findings.iter().any(|it| it.instance() == Some(instance) && it.kind == super::Kind::Gone);
        let mention = mention.filter(|_| !harmed.contains(&address));
        let effect = mention.and_then(|mention| lasting_harm(case, &address, instance, mention)).filter(|_| !is_gone());
        predictions.extend(effect.map(|effect| (address, mention.map(|it| it.reference.target.clone()), effect)));
    }
    predictions.retain(|(address, ..)| !case.evidence.allows(address));
    let damages = predictions.iter().map(|(.., (damage, _))| *damage).collect();
    let harm = |(address, target, (damage, text)): (Address, _, (Damage, String))| Harm {
        address,
        kind: damage.kind,
        target,
        cause: Cause::Predicted(text),
        edit: None,
    };
    (Outlook { harms: predictions.into_iter().map(harm).collect(), ..Outlook::default() }, damages)
}

/// What an apply does to an instance whose reference is right.
fn lasting_harm(case: Case, address: &Address, instance: usize, mention: &Mention) -> Option<(Damage, String)> {
    let row = mention.row().filter(|row| row.applying.is_precious && mention.role == Role::Producer)?;
    if case.state.instances[instance].tainted && !row.is_one_version() {
        let text = "It is tainted, so the next apply destroys it. To keep it, run `terraform untaint ADDRESS`.";
        return Some((Effect::DESTROYS_TAINTED, text.to_owned()));
    }
    let (block, values) = (case.block(mention.holder)?, mention.holder.values(case.state));
    let adoption = case.evidence.adopted.get(address).filter(|adoption| values.text("id") == Some(&adoption.id))?;
    let Value::Enforced(argument) = value(row.value.as_ref()?, Some(&block), Some(&values)) else { return None };
    let configured = block.value_of(argument).map(|(value, _)| value);
    is_old_value(adoption, address, argument, configured.as_deref()).then(|| {
        let text = format!(
            "tfmend pointed it at a value that was changed outside Terraform, and the next apply writes the old value \
             back. Add {argument} to ignore_changes, or put the new value in the configuration."
        );
        (Effect::ROLLS_BACK, text)
    })
}

/// Before the repair, the state had the old value; or the new one, if a refresh had seen it.
fn is_old_value(adoption: &Adoption, address: &Address, argument: &str, configured: Option<&str>) -> bool {
    let earlier = adoption.before.as_deref().and_then(|before| Some(before.attributes(before.find(address)?)));
    let Some((earlier, configured)) = earlier.zip(configured) else { return false };
    let claim = crate::stores::resource_type(&address.type_name).and_then(|row| (row.read)(&earlier));
    let was_refreshed = claim.is_some_and(|claim| matches!(claim.condition, Condition::Superseded(Some(_))));
    (earlier.text(argument) == Some(configured)) != was_refreshed
}

fn overrule(case: Case, outlook: &Outlook, findings: &mut [Finding]) {
    let Some(plan) = case.evidence.plan() else { return };
    let harms: HashMap<_, _> = outlook.harms.iter().rev().map(|harm| (&harm.address, harm)).collect();
    let failures: HashMap<_, _> = outlook.failures.iter().filter_map(|it| Some((it.address()?, it))).collect();
    for finding in findings {
        let Some(recorded) = finding.instance_address(case.state) else { continue };
        let change = plan.change_of_recorded(&recorded);
        let address = change.map_or(&recorded, |change| &change.address);
        let harm = harms.get(address);
        let failure =
            || failures.get(&address.to_string()).map(|failure| format!("The apply fails. {}", failure.says()));
        let is_contradicted = finding.harm.is_some() || finding.role == Role::Producer;
        let harmless = || is_contradicted.then(|| describe(change).to_owned());
        if let Some(text) = harm.map(|harm| harm.says()).or_else(failure).or_else(harmless) {
            finding.if_left_alone = text;
        }
        finding.harm = harm.map(|harm| Damage::new(harm.kind, ""));
    }
}

fn describe(change: Option<&Change>) -> &'static str {
    match change.map(|change| change.action) {
        None | Some(Action::Nothing | Action::Read) => "The plan does not change it.",
        Some(Action::Create) => "The plan creates it from the configuration.",
        Some(Action::Update) => "The plan updates it.",
        Some(Action::Replace) => "The plan replaces it.",
        Some(Action::Delete) => "The plan deletes it.",
        Some(Action::Forget) => "The plan removes it from the state.",
    }
}
