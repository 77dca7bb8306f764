//! A string in an instance or an output, with what stands around it.

use super::{Class, Holder, Mention, Reference, Secrecy, Store, Usage, is_secret_field};
use crate::state::{Node, Path, State};

pub struct Place<'a> {
    pub state: &'a State,
    pub holder: Holder,
    /// Empty for an output.
    pub type_name: &'a str,
    pub attributes: &'a Node<'a>,
    pub path: &'a Path<'a>,
    pub parent: &'a Node<'a>,
    pub text: &'a str,
    /// Where the string begins in the state.
    pub start: usize,
    pub secrecy: &'a Secrecy<'a>,
}

impl Place<'_> {
    pub fn name(&self) -> &str {
        self.path.names().next_back().unwrap_or_default()
    }

    /// The top-level attribute that it stands in.
    pub fn field(&self) -> &str {
        self.path.names().next().unwrap_or_default()
    }

    pub fn is_secret(&self) -> bool {
        is_secret_field(self.type_name, self.field(), self.attributes)
    }

    pub fn mention(&self, text: &str, reference: Reference) -> Mention {
        let class = reference.target.class();
        let usual = match class {
            Class::Key | Class::Alias => Usage::Pinned,
            _ => Usage::Follows { versionless: true },
        };
        Mention {
            holder: self.holder,
            role: self.holder.role_as_user(self.state),
            usage: Store::of_type(self.type_name).and_then(|store| store.usage(self, class)).unwrap_or(usual),
            hidden: self.is_secret(),
            path: self.path.to_string().into(),
            masked_path: self.secrecy.masked_path(self.path).map(Into::into),
            text: text.into(),
            reference,
            resource_type: None,
            condition: None,
        }
    }
}

/// Visits each string of an instance or an output.
pub(super) fn places(state: &State, holder: Holder, attributes: &Node, mut visit: impl FnMut(&Place)) {
    let type_name = holder.instance().map_or("", |index| &state.resource_of(index).type_name);
    let secrecy = &Secrecy::of(state, holder, attributes);
    attributes.leaves(&mut |path, leaf, parent| {
        if let Some(text) = leaf.as_str().filter(|text| !text.is_empty()) {
            visit(&Place { state, holder, type_name, attributes, path, parent, text, start: leaf.start(), secrecy });
        }
    });
}
