//! Which ids and attributes are safe to show. Some are secrets: a `random_string`'s id is its value.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::scanner::is_word;
use super::{Holder, Store, find_references};
use crate::state::{Node, Path, SecretTexts, SensitivePaths, State};

/// Stands for any value that is not known to be safe to show, whatever its length.
pub const MASK: &str = "••••";

/// Attributes that say what and where a resource is, in any provider.
const PLAIN_FIELDS: &[&str] = &[
    "account_tier",
    "availability_zone",
    "bucket",
    "cidr_block",
    "cpu",
    "display_name",
    "enabled",
    "engine",
    "engine_version",
    "instance_class",
    "instance_type",
    "kind",
    "location",
    "machine_type",
    "memory",
    "name",
    "namespace",
    "os_type",
    "port",
    "project",
    "protocol",
    "region",
    "resource_group_name",
    "runtime",
    "size",
    "sku",
    "sku_name",
    "sku_tier",
    "status",
    "tier",
    "vm_size",
    "zone",
];

/// Which values of one instance or output are secret.
pub struct Secrecy<'a> {
    state: &'a State,
    /// Empty for an output.
    type_name: &'a str,
    values: &'a Node<'a>,
    holder: Holder,
    marked: OnceCell<SensitivePaths>,
}

impl<'a> Secrecy<'a> {
    pub fn of(state: &'a State, holder: Holder, values: &'a Node<'a>) -> Self {
        let type_name = holder.instance().map_or("", |index| &state.resource_of(index).type_name);
        Self { state, type_name, values, holder, marked: OnceCell::new() }
    }

    /// How many steps of the path lead to a secret value. The steps after those are keys, and secret too.
    pub fn depth_of(&self, path: &Path) -> Option<usize> {
        if is_secret_field(self.type_name, path.names().next().unwrap_or_default(), self.values) {
            return Some(1);
        }
        let marked = self.marked.get_or_init(|| match self.holder {
            Holder::Instance(index) => SensitivePaths::of_instance(self.state, index),
            Holder::Output(_) => SensitivePaths::of_output(self.values),
        });
        marked.depth_of(path)
    }

    /// The path without the keys inside a secret value. `None` where it has none.
    pub fn masked_path(&self, path: &Path) -> Option<String> {
        // Most paths are one name, and then the marks need not be read.
        path.names().nth(1)?;
        let depth = self.depth_of(path)?.max(1);
        let has_key = path.steps().iter().skip(depth).any(|step| step.parse::<u16>().is_err());
        has_key.then(|| format!("{}.{MASK}", path.beginning(depth)))
    }

    /// Whether the value is plain metadata, and no secret here or anywhere else in the state.
    pub fn is_plain(&self, path: &Path, text: &str) -> bool {
        let name = path.names().next_back().unwrap_or_default();
        self.holder.instance().is_some()
            && path.is_of_schema()
            && is_plain_field(self.type_name, name, path.is_top_level(), text)
            && self.depth_of(path).is_none()
            && !secret_texts(self.state).are_in(text)
    }
}

/// Whether an attribute of a provider's schema says what or where a resource is.
pub fn is_plain_field(type_name: &str, name: &str, is_top_level: bool, text: &str) -> bool {
    let of_store = || Store::of_type(type_name).is_some_and(|store| store.metadata_fields().contains(&name));
    (PLAIN_FIELDS.contains(&name) || (is_top_level && of_store())) && !text.contains("://")
}

/// Every secret value and key in the state. A reference is a name, and is no secret.
pub fn secret_texts(state: &State) -> &SecretTexts {
    let of_holder = |holder: Holder| {
        let (values, mut texts) = (holder.values(state), Vec::<Box<str>>::new());
        let secrecy = Secrecy::of(state, holder, &values);
        values.leaves(&mut |path, leaf, _| {
            let Some(depth) = secrecy.depth_of(path) else { return };
            let is_reference = |text: &&str| find_references(text).first().is_some_and(|found| found.text == *text);
            texts.extend(leaf.as_str().filter(|text| !is_reference(text)).map(Box::from));
            // The names in a nested block are the provider's own.
            let keys = if path.is_of_schema() && holder.instance().is_some() { Vec::new() } else { path.steps() };
            texts.extend(keys.into_iter().skip(depth.max(1)).filter(|key| key.parse::<u16>().is_err()).map(Box::from));
        });
        texts
    };
    // This takes no thread of the pool, where another caller may be waiting for it.
    let holders =
        || (0..state.instances.len()).map(Holder::Instance).chain((0..state.outputs.len()).map(Holder::Output));
    state.secret_texts.get_or_init(|| SecretTexts::of(holders().flat_map(of_holder)))
}

/// `id` if it is a cloud's resource id or a reference. Of another URL only the host, as a path can be a token.
pub fn shown_id<'a>(state: &State, id: &'a str) -> Cow<'a, str> {
    if find_references(id).first().is_some_and(|found| found.text == id.trim_end_matches('/')) {
        return id.into();
    }
    let is_resource_id = Store::ALL.iter().any(|store| store.is_resource_id(id));
    let origin = ["https://", "http://"].iter().find_map(|scheme| {
        let host = id.strip_prefix(scheme)?.split(['/', '?', '#']).next().filter(|host| is_made_of(host, "-.:"))?;
        Some(&id[..scheme.len() + host.len()])
    });
    match origin {
        _ if (!is_resource_id && origin.is_none()) || secret_texts(state).are_in(id) => MASK.into(),
        Some(origin) if origin != id.trim_end_matches('/') => format!("{origin}/{MASK}").into(),
        _ => id.into(),
    }
}

/// What people call the instance's object, if that may be shown.
pub fn plain_name(state: &State, instance: usize) -> Option<String> {
    let (values, mut names) = (state.attributes(instance), Vec::new());
    let secrecy = Secrecy::of(state, Holder::Instance(instance), &values);
    values.leaves(&mut |path, leaf, _| {
        let rank = ["name", "metadata[0].name", "path", "bucket"].iter().position(|name| *name == path.to_string());
        let text = leaf.as_str().filter(|text| is_made_of(text, "-_./") && !text.starts_with('-'));
        names.extend(rank.zip(text).filter(|(_, text)| secrecy.is_plain(path, text)));
    });
    names.into_iter().min().map(|(_, name)| name.to_owned())
}

/// The start of a type's name, and the top-level attributes in which such types hold a secret.
pub(super) type SecretFields = &'static [(&'static str, &'static [&'static str])];

/// Providers that make secrets and have no store.
const GENERATED_SECRETS: SecretFields = &[
    ("acme_", &["account_key_pem", "private_key_pem", "certificate_p12", "certificate_p12_password", "dns_challenge"]),
    ("random_", &["id", "result"]),
];

/// Whether this top-level attribute holds a secret's own value, in which even a reference is not shown.
pub fn is_secret_field(type_name: &str, field: &str, attributes: &Node) -> bool {
    match Store::of_type(type_name) {
        Some(store) => store.is_secret_field(type_name, field, attributes),
        None => is_listed(GENERATED_SECRETS, type_name, field),
    }
}

pub(super) fn is_listed(table: SecretFields, type_name: &str, field: &str) -> bool {
    table.iter().any(|(prefix, fields)| type_name.starts_with(prefix) && fields.contains(&field))
}

/// Whether it could be an id: ASCII letters, digits and `others` only.
pub fn is_made_of(text: &str, others: &str) -> bool {
    is_word(text, others, 1, 2048)
}
