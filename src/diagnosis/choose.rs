//! Runs every rule on every candidate, and recommends the first candidate that no rule holds back.
//! Where all are held back, it recommends what the first one needs.

use super::finding::{Choice, EvidenceLine, Remedy, Repair};
use super::rule::{Objection, Outcome, Prerequisite, Rule, Severity};
use super::rules::RULES;
use crate::config::{Block, Edit};
use crate::stores::Effect;

pub struct Candidate<'a> {
    pub repair: Repair,
    pub text: String,
    pub remedy: Remedy,
    pub outcome: Outcome<'a>,
}

#[derive(Default)]
pub struct Decision {
    /// The first is recommended.
    pub choices: Vec<Choice>,
    /// What the next apply does if nothing is repaired: the worst that any rule predicts.
    pub effect: Option<Effect>,
    pub rules: Vec<&'static str>,
    pub cautions: Vec<String>,
    pub evidence: Vec<EvidenceLine>,
    pub edits: Vec<Edit>,
    pub needs_plan: bool,
}

/// `check` runs one rule on one outcome. `block` is where an `ignore_changes` would go.
pub fn choose(
    candidates: Vec<Candidate>,
    block: Option<&Block>,
    check: impl Fn(&Rule, Outcome) -> Option<Objection>,
) -> Decision {
    let mut decision = Decision::default();
    let mut judge = |outcome| -> Vec<Objection> {
        let objections = RULES.iter().filter_map(|rule| Some((rule.id, check(rule, outcome)?)));
        objections.map(|(id, objection)| (decision.rules.push(id), objection).1).collect()
    };
    let as_it_is = judge(Outcome::AsItIs);
    let mut judged: Vec<_> = candidates.into_iter().map(|candidate| (judge(candidate.outcome), candidate)).collect();
    decision.rules.sort_unstable();
    decision.rules.dedup();
    let effects = as_it_is.iter().filter_map(|objection| objection.effect);
    decision.effect = effects.min_by_key(|effect| (effect.harm.is_none(), effect.harm.map(|damage| damage.kind)));
    if let Some(clear) = judged.iter().position(|(objections, _)| worst(objections) == Severity::Caution) {
        judged[..=clear].rotate_right(1);
    }
    decision.choices = judged.iter().map(|(objections, candidate)| choice(candidate, objections)).collect();
    decision.needs_plan = judged.iter().flat_map(|(objections, _)| objections).any(|objection| objection.needs_plan);
    let Some((objections, candidate)) = judged.into_iter().next() else { return decision };
    let is_held_back = worst(&objections) > Severity::Caution;
    let mut prerequisites = Vec::new();
    for objection in objections.into_iter().chain(as_it_is) {
        decision.evidence.extend(objection.evidence.filter(|line| !decision.evidence.contains(line)));
        decision.cautions.extend(objection.caution.filter(|caution| !decision.cautions.contains(caution)));
        prerequisites.extend(objection.first.map(|first| (objection.severity, first)));
    }
    let steps = decision.prepare(prerequisites, block);
    if let Some((repair, text)) = steps.filter(|_| is_held_back) {
        let follows = matches!(candidate.repair, Repair::Repoint | Repair::PutBack);
        let text = if follows { format!("{text}; then {}", candidate.repair.as_str()) } else { text };
        let can_edit =
            repair == Repair::EditConfig && !decision.edits.is_empty() && decision.edits.iter().all(Edit::can_be_made);
        decision.choices.insert(
            0,
            Choice { repair, text, harmful: false, remedy: if can_edit { Remedy::Edit } else { Remedy::Nothing } },
        );
    } else if decision.choices[0].harmful {
        let text = "tfmend knows too little to recommend a repair".to_owned();
        decision.choices.insert(0, Choice { repair: Repair::None, text, harmful: false, remedy: Remedy::Nothing });
    }
    decision
}

fn worst(objections: &[Objection]) -> Severity {
    objections.iter().map(|objection| objection.severity).max().unwrap_or_default()
}

fn choice(candidate: &Candidate, objections: &[Objection]) -> Choice {
    let said = |severity| {
        let texts: Vec<_> = objections.iter().filter(|it| it.severity == severity).map(|it| &*it.says).collect();
        (!texts.is_empty()).then(|| texts.join("; "))
    };
    Choice {
        repair: candidate.repair,
        harmful: worst(objections) == Severity::Harmful,
        text: said(Severity::Harmful).or_else(|| said(Severity::Discouraged)).unwrap_or_else(|| candidate.text.clone()),
        remedy: said(Severity::Blocked).map_or_else(|| candidate.remedy.clone(), Remedy::Blocked),
    }
}

impl Decision {
    /// Takes the edits among the prerequisites, and returns all that hold the repair back as one recommendation.
    fn prepare(
        &mut self,
        prerequisites: Vec<(Severity, Prerequisite)>,
        block: Option<&Block>,
    ) -> Option<(Repair, String)> {
        let (mut texts, mut ignored, mut is_edit) = (Vec::new(), Vec::new(), false);
        for (severity, prerequisite) in prerequisites {
            is_edit |= severity > Severity::Caution && !matches!(prerequisite, Prerequisite::Step(_));
            let text = match prerequisite {
                Prerequisite::Ignore { arguments, or_new_value } => {
                    let text = ignoring(&arguments, or_new_value, block);
                    ignored.extend(arguments);
                    text
                }
                Prerequisite::Edit { text, edits } => {
                    edits.into_iter().for_each(|edit| self.suggest(edit));
                    text
                }
                Prerequisite::Step(text) => text,
            };
            texts.extend((severity > Severity::Caution && !texts.contains(&text)).then_some(text));
        }
        let ignored: Vec<_> =
            ignored.iter().enumerate().filter(|(at, it)| !ignored[..*at].contains(it)).map(|(_, it)| *it).collect();
        block.into_iter().flat_map(|block| block.edits_to_ignore(&ignored)).for_each(|edit| self.suggest(edit));
        (!texts.is_empty()).then(|| (if is_edit { Repair::EditConfig } else { Repair::None }, texts.join("; ")))
    }

    /// Suggests the edit, unless it is in an installed module. The next `init` would remove an edit there.
    fn suggest(&mut self, edit: Edit) {
        let at = &edit.at;
        match (&edit.replace, &edit.text) {
            _ if at.installed => self.cautions.push(format!(
                "{at} is an installed copy. Do not edit it there: change the module's inputs or its source."
            )),
            (Some(old), new) if at.line == 0 => {
                self.cautions
                    .push(format!("In {at}, replace {old} with {}", new.as_deref().unwrap_or("the current reference")));
            }
            _ if self.edits.iter().any(|other| *other == edit || other.clashes_with(&edit)) => {}
            _ => self.edits.push(edit),
        }
    }
}

fn ignoring(arguments: &[&str], or_new_value: bool, block: Option<&Block>) -> String {
    let names = arguments.join("` and `");
    match block.filter(|block| block.location().installed) {
        Some(block) => block.way_to_ignore(arguments, or_new_value),
        None if or_new_value => format!("add `{names}` to ignore_changes, or put the new value in the configuration"),
        None => format!("add `{names}` to ignore_changes"),
    }
}

impl<'a> Candidate<'a> {
    pub fn new(repair: Repair, text: impl Into<String>, remedy: Remedy, outcome: Outcome<'a>) -> Self {
        Self { repair, text: text.into(), remedy, outcome }
    }
}
