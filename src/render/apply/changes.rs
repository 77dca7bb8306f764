//! Every change of a plan with all that is said of it, for the screen's page.

use foldhash::HashMap;

use super::attributes::{of_instance, of_output};
use super::groups::{in_use, why_not_judged};
use crate::config::Edit;
use crate::harm::{Assumption, Harm, Outlook, Ruling};
use crate::plan::{Action, Change, Plan};
use crate::render::readable::Readable;
use crate::render::report::Scanned;
use crate::render::{Line, Tone};
use crate::state::Address;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RulingGroup {
    Harm,
    Failure,
    Doubt,
    NotJudged,
    Allowed,
    Harmless,
}

#[derive(Clone, Debug)]
pub struct PlannedChange {
    /// Empty for what is said of the whole plan.
    pub address: String,
    /// As Terraform prints it, or a word. Empty where the plan changes nothing here.
    pub mark: &'static str,
    /// A verb. Empty where the plan changes nothing here.
    pub action: &'static str,
    pub ruling: RulingGroup,
    pub says: String,
    pub cure: Option<String>,
    pub edits: Vec<Edit>,
    /// An `ADDRESS@MARK` for each objection, also for those among the remarks.
    pub allow: Vec<String>,
    /// Its further objections, and then its assumptions and notices.
    pub remarks: Vec<ChangeRemark>,
    place: PlaceInPlan,
    /// Whether `ruling` and `says` are from one of the outlook's lists, which know what is allowed.
    has_objection: bool,
}

#[derive(Clone, Debug)]
pub struct ChangeRemark {
    pub label: &'static str,
    pub tone: Tone,
    pub says: String,
    pub cure: Option<String>,
}

#[derive(Clone, Copy, Debug)]
enum PlaceInPlan {
    Instance(usize),
    Output(usize),
    Nowhere,
}

#[derive(Default)]
struct ChangeList {
    all: Vec<PlannedChange>,
    /// An address has its current object first, and then those that are deposed.
    at: HashMap<String, Vec<usize>>,
}

/// Worst first, and in the plan's order within a ruling. Empty without a plan.
pub fn changes(scanned: &Scanned) -> Vec<PlannedChange> {
    let Some(planned) = &scanned.evidence.planned else { return Vec::new() };
    // The first call of `attributes` would otherwise hold up a key press in a large plan.
    Readable::of(scanned);
    let (outlook, mut list) = (&scanned.diagnosis.outlook, ChangeList::default());
    list.add_changes(&planned.plan, outlook);
    list.add_objections(outlook);
    list.add_remarks(outlook);
    list.all.sort_by_cached_key(|change| change.ruling);
    list.all
}

/// A line for each attribute that changes. `change` is one of the `changes` of the same plan.
pub fn attributes(scanned: &Scanned, change: &PlannedChange) -> Vec<Line> {
    let Some(planned) = &scanned.evidence.planned else { return Vec::new() };
    let (plan, readable) = (&planned.plan, Readable::of(scanned));
    let lines = match change.place {
        PlaceInPlan::Instance(index) => plan.changes.get(index).map(|change| of_instance(readable, change)),
        PlaceInPlan::Output(index) => plan.output_changes.get(index).map(|output| of_output(readable, output)),
        PlaceInPlan::Nowhere => None,
    };
    lines.unwrap_or_default()
}

impl ChangeList {
    fn add_changes(&mut self, plan: &Plan, outlook: &Outlook) {
        let changed = plan.changes.iter().enumerate().filter(|(_, change)| change.changes_anything());
        for ((index, change), ruled) in changed.zip(&outlook.changes) {
            let (address, (mark, action)) = (change.address.to_string(), mark_and_action(change));
            let positions = self.at.entry(address.clone()).or_default();
            positions.insert(if change.is_deposed { positions.len() } else { 0 }, self.all.len());
            let (ruling, says) = match &ruled.ruling {
                Ruling::Harm(harm) => (RulingGroup::Harm, harm.says()),
                Ruling::Failure(failure) => (RulingGroup::Failure, failure.says()),
                Ruling::Doubt(doubt) => (RulingGroup::Doubt, doubt.says()),
                Ruling::NotJudged => (RulingGroup::NotJudged, why_not_judged(change.action.as_str())),
                Ruling::Harmless(_) => (RulingGroup::Harmless, ruled.ruling.says()),
            };
            let address = if change.is_deposed { format!("{address} (deposed)") } else { address };
            let place = PlaceInPlan::Instance(index);
            self.all.push(PlannedChange { mark, action, place, ..PlannedChange::of(address, ruling, says) });
        }
        for address in &plan.invocations {
            let change = PlannedChange::of(address.clone(), RulingGroup::NotJudged, why_not_judged("invoke"));
            self.all.push(PlannedChange { mark: "invoke", action: "invoke", ..change });
        }
        for (index, output) in plan.output_changes.iter().enumerate() {
            let says = "It changes only the state. Another stack may read this output.".to_owned();
            let change = PlannedChange::of(format!("output.{}", output.name), RulingGroup::Harmless, says);
            let (mark, action) = (mark_of(output.action), output.action.as_str());
            self.all.push(PlannedChange { mark, action, place: PlaceInPlan::Output(index), ..change });
        }
    }

    /// Worst first, so that a change's first objection is its ruling.
    fn add_objections(&mut self, outlook: &Outlook) {
        let of_harm = |harm: &Harm, ruling| PlannedChange::of(harm.address.to_string(), ruling, harm.says());
        for harm in &outlook.harms {
            let (cure, edits, allow) = (harm.cure(true), harm.edits.clone(), Vec::from_iter(harm.allow.clone()));
            self.add_objection(PlannedChange { cure, edits, allow, ..of_harm(harm, RulingGroup::Harm) });
        }
        for failure in &outlook.failures {
            let address = failure.shown_address().unwrap_or_default();
            let (cure, allow) = (failure.cure(), Vec::from_iter(failure.allow.clone()));
            let objection = PlannedChange::of(address, RulingGroup::Failure, failure.says());
            self.add_objection(PlannedChange { cure, allow, ..objection });
        }
        for doubt in &outlook.doubts {
            let (cure, allow) = (Some(doubt.next_step()), Vec::from_iter(doubt.allow.clone()));
            let objection = PlannedChange::of(spelled(&doubt.address), RulingGroup::Doubt, doubt.says());
            self.add_objection(PlannedChange { cure, allow, ..objection });
        }
        for harm in &outlook.allowed {
            self.add_objection(of_harm(harm, RulingGroup::Allowed));
        }
        for assumption in &outlook.assumptions {
            if let Assumption::Allowed(says) = &assumption.what {
                self.add_objection(PlannedChange::of(spelled(&assumption.address), RulingGroup::Allowed, says.clone()));
            }
        }
    }

    fn add_objection(&mut self, objection: PlannedChange) {
        let objection = PlannedChange { has_objection: true, ..objection };
        let positions = self.at.get(&objection.address).map_or(&[][..], Vec::as_slice);
        let is_own =
            |&&position: &&usize| !self.all[position].has_objection && self.all[position].says == objection.says;
        let Some(&position) = positions.iter().find(is_own).or(positions.first()) else {
            return self.add_without_change(objection);
        };
        let change = &mut self.all[position];
        change.allow.extend(objection.allow);
        for edit in objection.edits {
            if !change.edits.contains(&edit) {
                change.edits.push(edit);
            }
        }
        let PlannedChange { ruling, says, cure, .. } = objection;
        // What is allowed here must not hide that the change itself was not judged.
        let stays_unjudged = change.ruling == RulingGroup::NotJudged && ruling == RulingGroup::Allowed;
        if change.has_objection || stays_unjudged {
            change.remarks.push(ChangeRemark { label: ruling.as_str(), tone: ruling.tone(), says, cure });
        } else {
            (change.ruling, change.says, change.cure, change.has_objection) = (ruling, says, cure, true);
        }
    }

    fn add_remarks(&mut self, outlook: &Outlook) {
        for removal in &outlook.removals {
            self.add_remark(removal.address.to_string(), "in use", Tone::Warning, in_use(removal));
        }
        for assumption in outlook.assumptions.iter().filter(|it| !matches!(it.what, Assumption::Allowed(_))) {
            self.add_remark(spelled(&assumption.address), "assumed", Tone::Warning, assumption.what.says());
        }
        for notice in &outlook.notices {
            self.add_remark(spelled(&notice.address), "notice", Tone::Plain, notice.what.says());
        }
    }

    fn add_remark(&mut self, address: String, label: &'static str, tone: Tone, says: String) {
        let Some(&position) = self.at.get(&address).and_then(|positions| positions.first()) else {
            return self.add_without_change(PlannedChange::of(address, RulingGroup::Harmless, says));
        };
        let change = &mut self.all[position];
        if change.says != says {
            change.remarks.push(ChangeRemark { label, tone, says, cure: None });
        }
    }

    fn add_without_change(&mut self, said: PlannedChange) {
        if !said.address.is_empty() {
            self.at.insert(said.address.clone(), vec![self.all.len()]);
        }
        self.all.push(said);
    }
}

impl PlannedChange {
    fn of(address: String, ruling: RulingGroup, says: String) -> Self {
        Self {
            address,
            mark: "",
            action: "",
            ruling,
            says,
            cure: None,
            edits: Vec::new(),
            allow: Vec::new(),
            remarks: Vec::new(),
            place: PlaceInPlan::Nowhere,
            has_objection: false,
        }
    }
}

impl RulingGroup {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Harm => "harm",
            Self::Failure => "fails",
            Self::Doubt => "doubt",
            Self::NotJudged => "not judged",
            Self::Allowed => "allowed",
            Self::Harmless => "harmless",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Harm | Self::Failure => Tone::Danger,
            Self::Doubt | Self::NotJudged => Tone::Warning,
            Self::Allowed => Tone::Muted,
            Self::Harmless => Tone::Good,
        }
    }
}

fn spelled(address: &Option<Address>) -> String {
    address.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn mark_and_action(change: &Change) -> (&'static str, &'static str) {
    match change.action {
        Action::Nothing if change.is_import => ("import", "import"),
        Action::Nothing => ("move", "move"),
        Action::Replace if change.creates_first => ("+/-", "replace"),
        action => (mark_of(action), action.as_str()),
    }
}

fn mark_of(action: Action) -> &'static str {
    match action {
        Action::Nothing => "",
        Action::Read => "<=",
        Action::Create => "+",
        Action::Update => "~",
        Action::Replace => "-/+",
        Action::Delete => "-",
        Action::Forget => "forget",
    }
}
