//! From a state and its evidence to findings and repairs, in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use tfmend::config::{self, Config, Files, Options};
use tfmend::diagnosis::{Case, Diagnosis, diagnose, secrets_to_read};
use tfmend::evidence::log::Log;
use tfmend::evidence::{
    Absentees, Allowance, Answer, Check, Connections, Evidence, Health, Planned, Presence, Present, ProviderDefaults,
    Questions, Relocation, Saved, Snapshot, Statement, Status, VersionInfo,
};
use tfmend::plan::Plan;
use tfmend::repair::{Repairs, Selection};
use tfmend::state::{Address, State};
use tfmend::stores::{Inventory, Recovery, Target, find_references, resolve_typed};

use super::on_request::OnRequest;
use super::{Item, PASSWORD, Sketch, parsed, spell, state_text};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

#[derive(Clone, Default)]
pub struct Scene {
    items: Vec<Item>,
    /// The state after a write, which takes the place of `items`.
    written: Option<String>,

    config: String,
    pub(super) on_request: OnRequest,

    answers: Vec<(&'static str, Status)>,
    /// The state that the answers were saved from; without one they are live.
    saved_from: Option<Vec<Item>>,
    gone: Option<&'static str>,
    current: Option<String>,
    previous: Option<String>,
    other: Vec<Item>,
    plan: Option<Sketch>,
    log: Option<String>,
    allowed: Option<String>,
    /// As `OLD=NEW`, with whether the operator has said so.
    relocation: Option<(&'static str, bool)>,
    /// The cloud's answers about the successors, by the old names.
    successors: Vec<(&'static str, Status)>,
    environment: Vec<(&'static str, &'static str)>,
}

pub fn scene(items: impl Into<Vec<Item>>) -> Scene {
    Scene { items: items.into(), ..Scene::default() }
}

impl Scene {
    pub fn config(self, text: String) -> Self {
        Self { config: self.config + &spell(&text), ..self }
    }

    pub fn cloud(mut self, object: &'static str, status: Status) -> Self {
        self.answers.push((object, status));
        self
    }

    pub fn moving(self, typed: &'static str) -> Self {
        Self { relocation: Some((typed, true)), ..self }
    }

    /// As `moving`, where only the cloud's answers tell of the move.
    pub fn found_at(self, typed: &'static str) -> Self {
        Self { relocation: Some((typed, false)), ..self }
    }

    pub fn successor_of(mut self, object: &'static str, status: Status) -> Self {
        self.successors.push((object, status));
        self
    }

    pub fn saved_from(self, items: impl Into<Vec<Item>>) -> Self {
        Self { saved_from: Some(items.into()), ..self }
    }

    pub fn gone(self, typed: &'static str) -> Self {
        Self { gone: Some(typed), ..self }
    }

    pub fn current(self, typed: &str) -> Self {
        Self { current: Some(typed.to_owned()), ..self }
    }

    pub fn after_write(self, state: &State) -> Self {
        Self { written: Some(state.text().to_owned()), ..self }
    }

    pub fn previous(self, text: String) -> Self {
        Self { previous: Some(text), ..self }
    }

    pub fn beside(self, other: impl Into<Vec<Item>>) -> Self {
        Self { other: other.into(), ..self }
    }

    pub fn planned(self, plan: Sketch) -> Self {
        Self { plan: Some(plan), ..self }
    }

    pub fn log(self, text: &str) -> Self {
        Self { log: Some(spell(text)), ..self }
    }

    pub fn allow(self, typed: &str) -> Self {
        Self { allowed: Some(typed.to_owned()), ..self }
    }

    pub fn environment(mut self, variable: &'static str, value: &'static str) -> Self {
        self.environment.push((variable, value));
        self
    }

    pub fn diagnosed<T>(&self, then: impl FnOnce(Case, &Diagnosis) -> T) -> T {
        let state = parsed(&self.written.clone().unwrap_or_else(|| state_text(7, &self.items)));
        let other = parsed(&state_text(7, &self.other));

        let (inventory, theirs) = (Inventory::of(&state), Inventory::of(&other));
        let mut options = Options::default();
        let variables =
            self.environment.iter().filter_map(|(name, value)| Some((name.strip_prefix("TF_VAR_")?, *value)));
        options.variables.environment.extend(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let reading = config::read(Path::new("root"), &options, self);
        assert_eq!(reading.warnings, [""; 0]);
        let (config, others) = (reading.config.as_ref(), [("other", &other, &theirs)]);
        let mut evidence = self.evidence(&state, &inventory, config);
        let diagnosis = loop {
            let case =
                Case { label: "own", config, others: &others, ..Case::alone(&state, &inventory, &evidence, NOW) };
            let diagnosis = diagnose(case);
            let target_of = |typed: &str| self.target_of(typed, &evidence, &inventory);
            let to_adopt = secrets_to_read(case, &diagnosis.findings, &diagnosis.statuses, &|_| false);
            let answers = self.on_request.values_to_adopt(&to_adopt, &target_of);
            if !answers.is_empty() {
                evidence.values_to_adopt.extend(answers);
                continue;
            }
            match self.on_request.further(
                &evidence,
                &diagnosis.outlook.wanted,
                Present { state: &state, inventory: &inventory },
                &target_of,
            ) {
                Some(further) => evidence.further = further,
                None => break diagnosis,
            }
        };
        let case = Case { label: "own", config, others: &others, ..Case::alone(&state, &inventory, &evidence, NOW) };
        assert!(
            !format!(
                "{:?}{:?}{:?}{:?}{:?}{:?}",
                diagnosis.findings,
                diagnosis.notes,
                diagnosis.outlook,
                evidence.planned,
                evidence.absent,
                evidence.further
            )
            .contains(PASSWORD)
        );
        then(case, &diagnosis)
    }

    /// What is known before the cloud is asked.
    fn own_evidence(&self, state: &State, inventory: &Inventory, config: Option<&Config>) -> Evidence {
        let planned = self.plan.as_ref().map(|sketch| {
            let plan = Plan::parse(sketch.text(&self.items).as_bytes()).unwrap();
            plan.require_made_from(state, None).unwrap();
            Arc::new(Planned { plan, has_state: true, unsaved: self.on_request.unsaved(), ..Planned::default() })
        });
        let variable = |name: &str| self.environment.iter().find(|(it, _)| *it == name).map(|(_, it)| it.to_string());
        let evidence = Evidence {
            planned,
            logs: self.log.iter().map(|text| Arc::new(Log::of_text(text))).collect(),
            allowed: self.allowed.iter().map(|typed| Allowance::parse(typed).unwrap()).collect(),
            provider_defaults: Arc::new(ProviderDefaults::of(variable)),
            ..Evidence::default()
        };
        let absent = Arc::new(Absentees::of(state, inventory, evidence.providers(config)));
        let connections =
            Arc::new(Connections::of(state, inventory, &absent, evidence.providers(config), Path::new("")));
        Evidence { absent, connections, ..evidence }
    }

    fn evidence(&self, state: &State, inventory: &Inventory, config: Option<&Config>) -> Evidence {
        let own = self.own_evidence(state, inventory, config);
        let previous = self.previous.as_ref().map(|text| Arc::new(Snapshot::new("backup".into(), parsed(text))));
        let before_write = self.written.as_ref().map(|_| Inventory::of(&parsed(&state_text(7, &self.items))));
        let own = Evidence { previous, ..own };
        let answer = |(typed, status): &(&str, Status)| Answer {
            target: self.target_of(typed, &own, inventory),
            status: status.clone(),
        };
        let named_in = before_write.as_ref().unwrap_or(inventory);
        let relocation = self.relocation.and_then(|(typed, _)| Relocation::parse(&spell(typed), named_in).unwrap());
        let of_successor =
            |old: Answer| Answer { target: relocation.as_ref().unwrap().place_of(&old.target).unwrap(), ..old };
        let check = Check {
            at: NOW,

            answers: self
                .answers
                .iter()
                .map(answer)
                .chain(self.successors.iter().map(answer).map(of_successor))
                .collect(),
            ..Check::default()
        };
        let saved = self.saved_from.as_ref().map(|items| {
            let mut questions = Questions::default();
            questions.add_all(&Inventory::of(&parsed(&state_text(6, items))));
            Arc::new(Saved::of(&check, &questions.finish(), &[]))
        });
        let gone = self.gone.map(|typed| Statement::gone(&spell(typed), named_in));
        let current = self.current.as_ref().map(|typed| Statement::current(&spell(typed), named_in));
        let statements = gone.into_iter().chain(current).map(|statement| statement.unwrap().unwrap()).collect();
        let live = (saved.is_none() && !check.answers.is_empty()).then(|| Arc::new(check));
        let relocations =
            Vec::from_iter(relocation.filter(|_| self.relocation.is_some_and(|(_, is_stated)| is_stated)));
        Evidence { live, saved, statements, relocations, ..own }
    }

    fn target_of(&self, typed: &str, evidence: &Evidence, inventory: &Inventory) -> Target {
        let typed = spell(typed);
        let resolved = |inventory: &Inventory| resolve_typed(&typed, inventory).unwrap();
        let in_items = |items: &[Item]| resolved(&Inventory::of(&parsed(&state_text(7, items))));
        let absent = evidence.absent.named.iter().find(|absent| absent.named.id == typed);
        let reference = (absent.map(|absent| absent.reference()))
            .or_else(|| resolved(inventory))
            .or_else(|| resolved(&evidence.previous.as_ref()?.inventory))
            .or_else(|| self.on_request.past.iter().find_map(|(_, items)| in_items(items)))
            // A write may have removed the only instance that names an object.
            .or_else(|| in_items(&self.items));
        reference.or_else(|| Some(find_references(&typed).pop()?.reference)).expect(&typed).target
    }

    /// The chosen repairs and the state that they give, or why they are refused.
    pub fn repaired(&self, selection: &Selection) -> Result<(Repairs, Option<State>), String> {
        let repair = |case: Case, diagnosis: &Diagnosis| {
            let repairs = Repairs::staged(case, diagnosis, &selection.stage(case, diagnosis)?, None)?;
            let snapshot = case.evidence.previous.as_ref().map(|snapshot| &snapshot.state);
            repairs.patch.apply(case.state, snapshot).map(|after| (repairs, after))
        };
        self.diagnosed(repair).map_err(|problem| problem.to_string())
    }

    /// The recommended repairs must give exactly these instances.
    #[track_caller]
    pub fn assert_becomes(&self, items: &[Item]) {
        let (repairs, after) = self.repaired(&Selection::default()).unwrap();
        assert!(!serde_json::to_string(&repairs.patch).unwrap().contains(PASSWORD));
        let json = |text: &str| text.parse::<serde_json::Value>().unwrap();
        assert_eq!(json(after.expect("a change").text()), json(&state_text(8, items)));
    }
}

impl Files for Scene {
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        (!self.config.is_empty()).then(|| dir.join("main.tf")).into_iter().collect()
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        file.ends_with("main.tf").then(|| self.config.clone().into())
    }
}

/// Each row's findings must be just these, as `NAME kind repair` in any order. NAME is the address from its type's last word.
#[track_caller]
pub fn check(rows: &[(&str, Scene, &str)]) {
    let mut wrong = String::new();
    for (name, scene, expected) in rows {
        assert_eq!(scene.repaired(&Selection::default()).err(), None, "{name}: what is recommended must apply");
        let mut found: Vec<_> = scene.diagnosed(|case, diagnosis| {
            let line = |finding: &tfmend::diagnosis::Finding| {
                assert!(!finding.recommended().harmful && !finding.if_left_alone.is_empty(), "{name}: {finding:?}");
                let short =
                    finding.instance_address(case.state).map_or(finding.address.clone(), |it| short_address(&it));
                format!("{short} {} {}", finding.kind.as_str(), finding.recommended().repair.as_str())
            };
            diagnosis.findings.iter().map(line).collect()
        });
        let mut expected: Vec<_> = expected.split_terminator(", ").collect();
        found.sort();
        expected.sort();
        if found != expected {
            wrong += &format!("\n{name}\n  expected {expected:?}\n  found    {found:?}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

/// From its type's last word.
pub fn short_address(address: &Address) -> String {
    format!("{}.{}{}", address.type_name.rsplit('_').next().unwrap(), address.name, address.key)
}

/// Versions oldest first, each `ID` or `ID:health`; `tied` marks usable ones of the same second.
pub fn presence(list: &str) -> Presence {
    let mut presence = Presence::default();
    for word in spell(list).split_whitespace() {
        let (id, health) = word.split_once(':').unwrap_or((word, "usable"));
        presence.tied.extend((health == "tied").then(|| id.to_owned()));
        let health = if health == "tied" { Health::Usable } else { serde_json::from_value(health.into()).unwrap() };
        presence.versions.push(VersionInfo::new(id, health));
        presence.latest = Some(id.to_owned());
    }
    presence
}

pub fn versions(list: &str) -> Status {
    Status::Present(presence(list))
}

/// The name belongs to the object with this id.
pub fn held_by(id: &str, list: &str) -> Status {
    Status::Present(Presence { unique_id: Some(spell(id)), ..presence(list) })
}

pub fn made_lately(list: &str) -> Status {
    Status::Present(Presence { created: Some(NOW), ..presence(list) })
}

pub fn gone() -> Status {
    Status::gone("not found")
}

pub fn deleted() -> Status {
    Status::Recoverable { until: None, recovery: Recovery::default() }
}

pub fn disabled() -> Status {
    Status::Recoverable { until: None, recovery: Recovery { disabled: true, ..Recovery::default() } }
}

pub fn forbidden() -> Status {
    Status::unknown("403", "ask for the right to list")
}
