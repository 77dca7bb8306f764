//! Which stack a `terraform_remote_state` or a `tfe_outputs` reads.

use std::sync::Arc;

use super::Source;
use crate::backend::files;
use crate::backend::layout::DEFAULT_WORKSPACE;
use crate::state::{Key, Node, State};

/// Of a backend's settings, those that tell one state from the others in it.
const NAMING_SETTINGS: [&str; 6] = ["address", "key", "path", "prefix", "schema_name", "secret_suffix"];

impl Source {
    /// For a rehearsal that must see the repairs which these sources are about to get. `own` is this source's state.
    pub fn reading_unwritten(mut self, own: &State, repaired: &[(Self, Arc<State>)]) -> Self {
        for instance in (0..own.instances.len()).filter(|&it| own.resource_of(it).reads_other_state()) {
            let (address, attributes) = (own.address(instance), own.attributes(instance));
            // An override file reaches only a whole block of the root module.
            if address.type_name != "terraform_remote_state" || !address.module.is_empty() || address.key != Key::None {
                continue;
            }
            let supplier = repaired.iter().find(|(source, _)| source.is_named_by(&attributes, &self));
            self.unwritten_states.extend(supplier.map(|(_, state)| (address.name, state.clone())));
        }
        self
    }

    /// What its rehearsal reads through the `terraform_remote_state` of this name, in place of the stored state.
    pub fn unwritten_state_behind(&self, name: &str) -> Option<Arc<State>> {
        self.unwritten_states.iter().find(|(reader, _)| reader == name).map(|(_, state)| state.clone())
    }

    /// Whether its rehearsal sees the repaired state of that lineage.
    pub fn reads_unwritten(&self, lineage: &str) -> bool {
        self.unwritten_states.iter().any(|(_, state)| state.lineage == lineage)
    }

    /// `attributes` are those of the data source, in the state of `reader`.
    pub fn is_named_by(&self, attributes: &Node, reader: &Self) -> bool {
        let Some(layout) = &self.layout else { return false };
        let config = attributes.get("config");
        let settings = config.get("value");
        let workspace = attributes.text("workspace").unwrap_or(DEFAULT_WORKSPACE);
        if layout.is_hcp() {
            let name = settings.get("workspaces").text("name").unwrap_or(workspace);
            return layout.setting("workspaces/name").or(self.workspace()) == Some(name);
        }
        if attributes.text("backend") != Some(layout.backend()) {
            return false;
        }
        if let Some(own) = self.stored_file() {
            let path = settings.text("path").zip(reader.configuration_folder()).map(|(path, from)| from.join(path));
            return path.is_some_and(|path| files::canonical(&path) == files::canonical(&own));
        }
        let mut given = NAMING_SETTINGS.iter().filter_map(|name| Some((name, settings.text(name)?))).peekable();
        let is_same_bucket = settings.text("bucket").is_none_or(|bucket| layout.setting("bucket") == Some(bucket));
        self.workspace() == Some(workspace)
            && is_same_bucket
            && given.peek().is_some()
            && given.all(|(name, value)| layout.setting(name) == Some(value))
    }
}
