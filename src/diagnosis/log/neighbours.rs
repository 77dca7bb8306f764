//! Providers outside the stores whose objects are secrets too.

use super::placed::PlacedError;
use crate::evidence::log::ErrorClass;
use crate::stores::is_made_of;

pub const ID_ATTRIBUTE: &str = "certificate_url";

pub fn changed_id_hint(type_name: &str) -> Option<&'static str> {
    (type_name == "acme_certificate").then_some(
        "Refer to its `certificate_url` and not its `id` to avoid this. Never remove the certificate from the state: \
         it cannot be imported, and its private key is there.",
    )
}

pub fn hint(error: &PlacedError) -> Option<String> {
    let type_name = error.type_name().filter(|_| matches!(error.class(), ErrorClass::NotFound | ErrorClass::Exists))?;
    let command = match type_name.trim_end_matches("_v1").split_once('_')? {
        ("kubernetes", kind @ ("secret" | "config_map" | "service_account")) => {
            let attributes = error.instances.first().map(|&instance| error.context.state.attributes(instance));
            let namespace = attributes.as_ref().and_then(|it| it.at("/metadata/0/namespace")?.as_str());
            let place = namespace.filter(|name| is_made_of(name, "-")).map(|name| format!("--namespace={name}"));
            format!("kubectl get {}s {}", kind.replace('_', ""), place.as_deref().unwrap_or("--all-namespaces"))
        }
        ("databricks", kind) if kind.starts_with("secret") => "databricks secrets list-scopes".to_owned(),
        _ => return None,
    };
    Some(format!("`{command}` shows whether it exists."))
}
