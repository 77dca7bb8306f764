//! Reading error logs.

mod answers;
mod bad_input;
mod cases;
mod destroys;
mod errors;
mod headings;
mod plans;
mod recorded;
mod scale;
mod shop;
mod state_faults;
mod updates;
mod wrappers;

use tfmend::diagnosis::log::{Background, Conclusions, conclude, is_about};
use tfmend::evidence::Status;
use tfmend::evidence::log::Log;
use tfmend::state::State;
use tfmend::stores::{Inventory, Target};

use crate::support::{Item, PASSWORD, item, spell, state_text};

struct Reading {
    state: State,
    is_about: bool,
    found: Conclusions,
}

impl Reading {
    /// `known` has what the cloud said, by short name.
    fn of(state: Vec<u8>, log: &[u8], known: &[(&str, Status)]) -> Self {
        let state = State::parse(state).unwrap();
        let (inventory, log) = (Inventory::of(&state), Log::read(log).unwrap());
        let known = |target: &Target| known.iter().find(|(name, _)| *name == target.short_name()).map(|k| k.1.clone());
        Self {
            is_about: is_about(&log, &state, &inventory),
            found: conclude(&log, &state, &inventory, Background { known: &known, ..Background::default() }),
            state,
        }
    }

    /// Every conclusion but the answers, one to a line.
    fn summary(&self) -> Vec<String> {
        let Conclusions { facts, failed, missing, destroyed, changed_ids, .. } = &self.found;
        let facts = facts.iter().map(|fact| {
            let status = match &fact.status {
                Status::Present(presence) => {
                    let versions = presence.versions.iter().map(|v| format!("{:.4} {:?}", v.id, v.health));
                    versions.collect::<Vec<_>>().join(", ")
                }
                Status::Recoverable { recovery, .. } => if recovery.disabled { "disabled" } else { "deleted" }.into(),
                other => panic!("a log cannot prove {other:?}"),
            };
            format!("{}: {status}", fact.target.short_name())
        });
        let failed = failed.iter().filter(|failure| failure.instance.is_some()).map(|failure| {
            assert!((1..=50).contains(&failure.why.len()) && !failure.next_step.contains('{'), "{failure:?}");
            format!("failed {}", failure.address)
        });
        let missing = missing.iter().map(|missing| {
            let how = if missing.recoverable { "recover" } else { "import" };
            format!("{how} {} as {}", missing.address, missing.import_id.as_deref().unwrap_or("?"))
        });
        let destroyed = destroyed.iter().map(|address| format!("destroyed {address}"));
        let changed =
            changed_ids.iter().map(|change| format!("{} was {}", self.state.address(change.owner), change.old));
        facts.chain(failed).chain(missing).chain(destroyed).chain(changed).collect()
    }

    fn beside(items: &[Item], log: &str) -> Self {
        let reading = Self::of(state_text(1, items).into_bytes(), spell(log).as_bytes(), &[]);
        let everything = format!("{:?} {:?}", Log::of_text(&spell(log)), reading.found);
        assert!(!everything.contains(PASSWORD), "{everything}");
        reading
    }

    #[track_caller]
    fn never_says(&self, words: &str) {
        assert!(!self.answers().contains(words), "{words:?} is in: {}", self.answers());
    }

    fn answers(&self) -> String {
        self.found.answers.iter().map(|advice| advice.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn says(&self, words: &[&str]) {
        let answers = self.answers();
        words.iter().for_each(|words| assert!(answers.contains(words), "{words:?} is not in: {answers}"));
    }
}

fn present() -> Status {
    Status::Present(Default::default())
}
