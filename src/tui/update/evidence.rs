//! Gathering evidence: the cloud's, a log's and the operator's own word.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Acted, require};
use crate::backend::Cancel;
use crate::evidence::{Health, Status};
use crate::render::{Line, Tone};
use crate::stores::Target;
use crate::stores::expiring::Issued;
use crate::tui::keys::Action;
use crate::tui::message::{GivenEvidence, Task};
use crate::tui::model::{Dialog, DialogPurpose, Item, ListRow, Model, Page};
use crate::tui::scene::Scene;
use crate::words::date;
use crate::workflow::{Inputs, SecondLooks};

/// How many vaults the menu offers if nothing is selected. The operator can type any other.
const MOST_VAULTS: usize = 12;

impl Model {
    pub(super) fn check(&mut self) -> Acted {
        let estate = self.loaded()?;
        let has_question = |Scene { session, .. }: &Scene| {
            let (loaded, evidence) = (&session.loaded, &session.evidence);
            !loaded.inventory.mentions.is_empty()
                || loaded.config.is_some()
                || !evidence.logs.is_empty()
                || evidence.previous.is_some()
                || evidence.planned.is_some()
                || Issued::all_in(&loaded.state).iter().any(|issued| issued.record.is_some())
        };
        require(estate.any(has_question), "There is no reference to check.")?;
        self.start(Task::Check(estate, Some(Arc::default())), Some(Action::Check));
        Ok(())
    }

    /// If the second look disagrees with the first, this drops what rested on the first, and asks the cloud again.
    pub(super) fn note_second_look(&mut self, looks: &Arc<SecondLooks>) {
        let is_overturned = Arc::ptr_eq(looks, &self.second_looks) && looks.outcome() == Some(false);
        let is_busy = self.is_ending || self.job.as_ref().is_some_and(|job| job.writes);
        let Some(estate) = self.estate.clone().filter(|_| is_overturned && !is_busy) else { return };
        self.job.iter().flat_map(|job| &job.cancel).for_each(Cancel::cancel);
        self.stop_whole_rehearsal();
        self.waiting.clear();
        (self.writes_if_allowed, self.review, self.sheet) = (false, None, None);
        self.start(Task::Check(estate, None), Some(Action::Check));
        self.say(Tone::Warning, "At a second look, the cloud gave another answer. tfmend asks it again.");
    }

    pub(super) fn plan(&mut self) -> Acted {
        // A plan writes a copy of the state to its scratch directory, which `--readonly` forbids.
        self.may_write()?;
        self.open_scene()?;
        self.start(Task::Plan(self.loaded()?, self.only_stack, Cancel::default()), Some(Action::Guard));
        Ok(())
    }

    pub(super) fn add_evidence(&mut self, given: GivenEvidence) -> Acted {
        let retry = match given {
            GivenEvidence::Log(_) | GivenEvidence::LogFile(_) => Action::Log,
            GivenEvidence::Snapshot(_) => Action::Snapshot,
            GivenEvidence::Version(_) => Action::Versions,
            GivenEvidence::Move(_) => Action::Move,
            _ => Action::Assume,
        };
        let estate = self.loaded()?;
        self.show_page(Page::Findings);
        // The answers to a log are shown with the verdict, so select that row.
        if retry == Action::Log {
            self.arrange_findings(Some(ListRow::Verdict));
        }
        self.start(Task::AddEvidence(estate, self.stack, given), Some(retry));
        Ok(())
    }

    pub(super) fn offer_statements(&mut self) -> Acted {
        let (estate, scene) = (self.loaded()?, self.open_scene()?);
        let (mut items, candidates): (_, Vec<_>) = match self.target(&estate) {
            Some(target) => {
                (versions(&scene, &target), [Some(target.clone()), target.container()].into_iter().flatten().collect())
            }
            None => (Vec::new(), scene.index().vaults.iter().take(MOST_VAULTS).cloned().collect()),
        };
        for gone in candidates {
            let line = Line::plain(format!("The {} {} is permanently deleted", gone.noun(), gone.short_name()));
            items.push((line, Item::Evidence(GivenEvidence::Gone(gone.to_string()))));
        }
        items.push((Line::plain("Type what is current…"), Item::Prompt(DialogPurpose::Current)));
        items.push((Line::plain("Type what is gone…"), Item::Prompt(DialogPurpose::Gone)));
        let was_told = |Inputs { gone, current, moves, .. }: &Inputs| gone.len() + current.len() + moves.len() > 0;
        if estate.any(|scene| was_told(&scene.session.inputs)) {
            items.push((
                Line::plain("Take back everything that you told tfmend"),
                Item::Evidence(GivenEvidence::Withdrawal),
            ));
        }
        let note = Line::new(Tone::Muted, "tfmend marks it as your word. An answer from the cloud replaces it.");
        self.open("Tell tfmend what you know", vec![note], Dialog::Menu(items, 0));
        Ok(())
    }
}

/// The versions that the cloud listed, newest first; then the others that the state names.
fn versions(scene: &Scene, target: &Target) -> Vec<(Line, Item)> {
    let answers = scene.session.evidence.live.iter().flat_map(|check| &check.answers);
    let listed = answers.filter(|answer| answer.target == *target).flat_map(|answer| match &answer.status {
        Status::Present(presence) => &presence.versions[..],
        _ => &[],
    });
    let listed = listed.rev().map(|version| {
        let health = (version.health != Health::Usable).then(|| format!("{:?}", version.health).to_lowercase());
        (&*version.id, version.created.map(date).into_iter().chain(health).collect::<Vec<_>>().join(", "))
    });
    let mentions = scene.session.loaded.inventory.naming(target).filter(|mention| !mention.hidden);
    let named = mentions.filter_map(|mention| Some((mention.reference.version.exact()?, "in the state".to_owned())));
    let mut seen = BTreeSet::new();
    let item = |(id, about): (&str, String)| {
        let line = Line::plain(format!("Version {id} is current  ")).with(Tone::Muted, about);
        (line, Item::Evidence(GivenEvidence::Current(target.with_version(id))))
    };
    listed.chain(named).filter(|(id, _)| seen.insert(*id)).map(item).collect()
}
