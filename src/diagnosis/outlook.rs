//! What the next apply does: by the plan where there is one, which overrules every prediction, and else as predicted.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::case::Case;
use super::finding::{Choice, Finding, Remedy, Repair};
use super::situation::Surroundings;
use super::stores::rules_of;
use super::{copies, producers, unsaved};
use crate::harm::{self, ApplyStatus, Basis, Harm, HarmCause, Harmless, Outlook, RuledChange, Ruling, Subject};
use crate::plan::{Action, Change, Plan};
use crate::quote::sh;
use crate::state::Address;
use crate::stores::{Damage, Role, Target, find_resource_type};
use crate::values::OldValues;

struct Prediction {
    address: Address,
    target: Option<Target>,
    damage: Damage,
    text: String,
}

/// Returns the outlook, and for a prediction what each harm would do.
pub fn of(surroundings: &Surroundings, old_values: &OldValues, findings: &mut [Finding]) -> (Outlook, Vec<Damage>) {
    let case @ Case { state, inventory, config, evidence, others, .. } = surroundings.knowledge.case;
    let Some(planned) = &evidence.planned else { return predicted(surroundings, findings) };
    let answers = &surroundings.knowledge.answers;
    let (unsaved_conflicts, now) = (&unsaved::conflicts(case), case.now);
    let subject = Subject { state, inventory, config, evidence, answers, others, old_values, unsaved_conflicts, now };
    let mut outlook = harm::judge(subject, planned);
    prefer_adoption(case, &mut outlook, findings);
    if outlook.basis != Basis::FailedPlan {
        overrule(case, &outlook, findings);
        outlook.notices.extend(copies::hidden_adoptions(case, findings));
    }
    (outlook, Vec::new())
}

fn predicted(surroundings: &Surroundings, findings: &[Finding]) -> (Outlook, Vec<Damage>) {
    let case = surroundings.knowledge.case;
    let of_finding = |finding: &Finding| {
        let (damage, text) = (finding.damage?, finding.if_left_alone.clone());
        Some(Prediction { address: finding.instance_address(case.state)?, target: finding.cause.clone(), damage, text })
    };
    let mut predictions: Vec<_> =
        findings.iter().filter_map(of_finding).chain(without_finding(surroundings, findings)).collect();
    predictions.retain(|prediction| !case.evidence.allows_all_at(&prediction.address));
    let damages = predictions.iter().map(|prediction| prediction.damage).collect();
    let harm = |it: Prediction| Harm::new(it.address, it.damage.kind, it.target, HarmCause::Predicted(it.text));
    (Outlook { harms: predictions.into_iter().map(harm).collect(), ..Outlook::default() }, damages)
}

/// An apply can harm an instance whose reference is right, if it is tainted or has a value from outside.
fn without_finding(surroundings: &Surroundings, findings: &[Finding]) -> Vec<Prediction> {
    let case = surroundings.knowledge.case;
    let judged: HashSet<_> =
        findings.iter().filter(|it| it.role == Role::Producer).filter_map(Finding::instance).collect();
    let tainted = (0..case.state.instances.len()).filter(|&index| case.state.instances[index].tainted);
    let repointed = case.evidence.repointed.keys().filter_map(|address| case.state.find(address));
    let predict = |instance| {
        let producer = producers::situation(surroundings, case.inventory.produced_by(instance)?, None)?;
        let effect = producers::decide(&producer, Vec::new()).effect?;
        let target = Some(producer.target().clone());
        Some(Prediction { address: producer.address, target, damage: effect.harm?, text: effect.text.to_owned() })
    };
    tainted
        .chain(repointed)
        .filter(|instance| !judged.contains(instance))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(predict)
        .collect()
}

/// Makes the adoption the cure of a harm. `ignore_changes` would end the harm too, but the generator and each copy
/// would keep the old value.
fn prefer_adoption(case: Case, outlook: &mut Outlook, findings: &[Finding]) {
    let mut generators = HashMap::default();
    for adoption in findings.iter().flat_map(|finding| finding.recommended().remedy.adoptions()) {
        generators.extend(adoption.secrets.iter().map(|secret| (&secret.target, adoption.generator)));
    }
    // The adoption alone does not cure a secret whose own finding recommends something else.
    for finding in findings.iter().filter(|it| it.role == Role::Producer && it.recommended().repair != Repair::Adopt) {
        finding.cause.iter().for_each(|secret| _ = generators.remove(secret));
    }
    for harm in &mut outlook.harms {
        let secret = match &harm.cause {
            HarmCause::OldValueOf(secret) => Some(secret),
            HarmCause::GoesBack { .. } | HarmCause::ValueSentAgain(_) => harm.target.as_ref(),
            _ => None,
        };
        let Some(&generator) = secret.and_then(|secret| generators.get(secret)) else { continue };
        let address = case.state.address(generator).to_string();
        harm.own_cure =
            Some(format!("give {address} the live value, with `tfmend fix --live --adopt {} --write`", sh(&address)));
        harm.edits.clear();
    }
}

fn overrule(case: Case, outlook: &Outlook, findings: &mut [Finding]) {
    let Some(plan) = case.evidence.plan() else { return };
    let harms: HashMap<_, _> = outlook.harms.iter().rev().map(|harm| (&harm.address, harm)).collect();
    let failures: HashMap<_, _> = outlook.failures.iter().filter_map(|it| Some((it.shown_address()?, it))).collect();
    let written = safely_written(outlook);
    for finding in findings {
        let Some(recorded) = finding.instance_address(case.state) else { continue };
        let change = plan.change_of_recorded(&recorded);
        let address = change.map_or(&recorded, |change| &change.address);
        let harm = harms.get(address);
        let failure =
            || failures.get(&address.to_string()).map(|failure| format!("The apply fails. {}", failure.says()));
        let is_contradicted = finding.harm.is_some() || finding.role == Role::Producer;
        let harmless = || is_contradicted.then(|| describe(change).to_owned());
        let read =
            || is_read_against_prediction(plan, finding, &recorded).then(|| "The plan does not fail on it.".to_owned());
        if let Some(text) = harm.map(|harm| harm.says()).or_else(failure).or_else(harmless).or_else(read) {
            finding.if_left_alone = text;
        }
        if finding.recommended().repair == Repair::EditConfig && written.contains(address) {
            recommend_the_apply(finding);
        }
        (finding.harm, finding.damage) = (harm.map(|harm| harm.kind), None);
    }
}

/// Whether a plan that works has passed a data source that was expected to fail every plan.
fn is_read_against_prediction(plan: &Plan, finding: &Finding, address: &Address) -> bool {
    let Some(cause) = finding.cause.as_ref().filter(|_| finding.role == Role::Reader) else { return false };
    let is_put_off = plan.change_of_recorded(address).is_some_and(|change| change.action == Action::Read);
    finding.if_left_alone == rules_of(cause.store()).effect_of_missing_read().text && !is_put_off
}

/// The secrets to which a safe plan gives a value. To ignore that value would drop what the team means to write.
fn safely_written(outlook: &Outlook) -> HashSet<&Address> {
    let writes_value = |change: &&RuledChange| {
        let has_value = find_resource_type(&change.address.type_name).is_some_and(|it| it.applying.value.is_some());
        let is_passed_by = matches!(change.ruling, Ruling::NotJudged | Ruling::Harmless(Harmless::NoSecretChanges));
        has_value && !is_passed_by && matches!(change.action, Action::Update | Action::Replace)
    };
    let changes = outlook.changes.iter().filter(|_| outlook.status() == ApplyStatus::Safe);
    changes.filter(writes_value).map(|change| &change.address).collect()
}

fn recommend_the_apply(finding: &mut Finding) {
    let text = "apply the plan, which writes the value that you mean".to_owned();
    finding.choices.retain(|choice| !matches!(choice.repair, Repair::Apply | Repair::EditConfig));
    finding.choices.insert(0, Choice { repair: Repair::Apply, text, harmful: false, remedy: Remedy::Nothing });
    finding.edits.clear();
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
