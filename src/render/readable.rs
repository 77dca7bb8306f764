//! What the screen shows of a state or a plan. It is more than a diff or an export has, as those are passed on.

use std::cell::LazyCell;

use super::masking::{self, Leaf};
use super::report::Scanned;
use crate::state::{Node, Path, State};
use crate::stores::{Holder, Inventory, MASK, find_references, find_resource_type, is_plain_field, secret_texts};
use crate::values::metadata::{is_free_form, is_metadata, named_as_secrets};
use crate::values::{GatheredSecrets, RecognisedSecrets, RunSecrets};

#[derive(Clone, Copy)]
pub struct Readable<'a> {
    state: &'a State,
    inventory: &'a Inventory,
    secrets: &'a RecognisedSecrets,
    run_secrets: Option<&'a RecognisedSecrets>,
}

impl<'a> Readable<'a> {
    /// The first call for a diagnosis goes through all states and plans of the run, so make it off the screen's thread.
    pub fn of(scanned: &Scanned<'a>) -> Self {
        let Scanned { state, inventory, evidence, diagnosis, .. } = *scanned;
        let run_secrets = evidence.run_secrets.as_deref().map(RunSecrets::get);
        if let Some(secrets) = diagnosis.secrets.get() {
            return Self { state, inventory, secrets, run_secrets };
        }
        // The run's finder lacks what an edit, a repair or a plan has brought to this stack since.
        let mut own = GatheredSecrets::default();
        own.add_old_values(&diagnosis.old_values);
        // This uses the pool, so it runs outside the cell's lock, for which a thread of the pool may be waiting.
        own.add_stack(state, inventory, evidence.planned.as_ref().map(|planned| &planned.plan));
        let secrets = diagnosis.secrets.get_or_init(|| own.finish().into());
        Self { state, inventory, secrets, run_secrets }
    }

    /// Each value that is set, in the state's order.
    pub fn leaves(self, holder: Holder) -> Vec<Leaf> {
        self.leaves_where(holder, &|_, _| true)
    }

    /// `is_wanted` gets each path and value unmasked, and saves the work of masking the others.
    pub fn leaves_where(self, holder: Holder, is_wanted: &dyn Fn(&str, &str) -> bool) -> Vec<Leaf> {
        let type_name = holder.instance().map_or("", |index| &self.state.resource_of(index).type_name);
        let values = LazyCell::new(|| holder.values(self.state));
        let own_secrets = LazyCell::new(|| Vec::from_iter(named_as_secrets(&values)));
        let adjust = |leaf: &mut Leaf, path: &Path, value: &Node, is_secret: bool| {
            let text = value.as_plain().unwrap_or_default();
            if path.names().skip(1).any(|key| !path.is_of_schema() && self.has_secret(key)) {
                leaf.path = format!("{}.{MASK}", path.beginning(1));
            }
            if is_secret || !leaf.mentions.is_empty() {
                return;
            }
            if self.is_copy(value) {
                (leaf.shown, leaf.is_sensitive) = (MASK.to_owned(), true);
            } else if self.steps_of_schema(holder, path).is_some_and(|steps| is_metadata(type_name, &steps, value))
                && (value.as_str().is_none() || !own_secrets.iter().any(|secret| text.contains(secret)))
            {
                (leaf.shown, leaf.is_sensitive) = (text.to_owned(), false);
            }
        };
        masking::adjusted_leaves(self.state, self.inventory, holder, is_wanted, &adjust)
    }

    /// An output goes by its own name. An old state has each whole path as one name.
    fn steps_of_schema(self, holder: Holder, path: &Path) -> Option<Vec<String>> {
        if holder.instance().is_none() {
            let label = holder.label(self.state);
            return path.is_top_level().then(|| vec![label.trim_start_matches("output.").to_owned()]);
        }
        let steps = Vec::from_iter(path.steps().iter().flat_map(|step| step.split('.')).map(str::to_owned));
        let is_index = |step: &String| step.parse::<u64>().is_ok();
        let alternates = steps.iter().enumerate().all(|(depth, step)| is_index(step) == (depth % 2 == 1));
        (path.is_of_schema() && alternates).then_some(steps)
    }

    /// For a value in a plan that is neither marked nor in a secret's own attribute. An output has no type.
    pub(super) fn shows(self, type_name: &str, steps: &[String], is_of_schema: bool, value: &Node) -> bool {
        let Some(text) = value.as_plain() else { return false };
        if find_references(text).first().is_some_and(|found| found.text == text) {
            return true;
        }
        if !is_of_schema || self.is_copy(value) {
            return false;
        }
        let is_own_id =
            find_resource_type(type_name).is_some_and(|row| row.id_attributes.iter().any(|name| steps == [*name]));
        let name = steps.iter().rfind(|step| step.parse::<usize>().is_err()).map_or("", String::as_str);
        let is_plain = !type_name.is_empty() && is_plain_field(type_name, name, steps.len() == 1, text);
        is_own_id || (is_plain && !is_free_form(steps)) || is_metadata(type_name, steps, value)
    }

    pub(super) fn has_secret(self, text: &str) -> bool {
        secret_texts(self.state).are_in(text)
            || self.secrets.are_in(text)
            || self.run_secrets.is_some_and(|all| all.are_in(text))
    }

    /// A flag is no copy of a secret that happens to be `true`.
    fn is_copy(self, value: &Node) -> bool {
        !matches!(value.reveal(), "true" | "false") && self.has_secret(value.as_plain().unwrap_or_default())
    }
}
