//! What the screen offers against a change that a rule objects to.

use super::scene::{Scene, recover_commands};
use crate::diagnosis::{Kind, Remedy, Repair};
use crate::render::apply::{PlannedChange, RulingGroup};

/// What tfmend can stage against a change's objection.
pub enum Cure {
    /// Indexes into the stack's findings.
    Findings(Vec<usize>),
    Edit,
    Untaint,
}

impl Scene {
    pub fn harms_tainted(&self) -> bool {
        let (state, harms) = (self.session.state(), &self.session.diagnosis.outlook.harms);
        harms.iter().filter_map(|harm| state.find(&harm.address)).any(|instance| state.instances[instance].tainted)
    }

    /// What the operator runs to recover the object that this change would lose.
    pub fn commands_for(&self, change: &PlannedChange) -> Vec<String> {
        let own = self.findings().iter().filter(|finding| finding.address == change.address);
        let causes = Vec::from_iter(own.filter(|it| it.kind == Kind::Recoverable).map(|finding| &finding.cause));
        let recovered = self.findings().iter().filter(|finding| causes.contains(&&finding.cause));
        recovered.map(|finding| recover_commands(finding, None)).find(|it| !it.is_empty()).unwrap_or_default()
    }

    pub fn cure_of(&self, change: &PlannedChange) -> Option<Cure> {
        let is_objected = change.ruling < RulingGroup::NotJudged;
        let own = self.findings().iter().filter(|finding| is_objected && finding.address == change.address);
        let secrets = Vec::from_iter(own.filter_map(|finding| finding.cause.as_ref()));
        let is_cure = |&index: &usize| {
            let (finding, choice) = (&self.findings()[index], self.findings()[index].recommended());
            // The adoption for a secret is the finding of its generator.
            let feeds_it =
                choice.repair == Repair::Adopt && finding.cause.as_ref().is_some_and(|it| secrets.contains(&it));
            let is_work = choice.remedy.is_work() && !matches!(choice.remedy, Remedy::Run(_));
            is_work && (finding.address == change.address || feeds_it || (is_objected && finding.is_pushed()))
        };
        let findings = Vec::from_iter((0..self.findings().len()).filter(is_cure));
        if !findings.is_empty() {
            return Some(Cure::Findings(findings));
        }
        if self.curable.contains(&change.address) {
            return Some(Cure::Edit);
        }
        let state = self.session.state();
        let instance = state.find(&change.address.parse().ok().filter(|_| change.ruling == RulingGroup::Harm)?)?;
        state.instances[instance].tainted.then_some(Cure::Untaint)
    }
}
