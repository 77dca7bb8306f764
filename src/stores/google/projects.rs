//! A project has an id and a number, and a resource name may hold either. tfmend knows a project by its id.

use super::spelling::parse;
use crate::state::Node;
use crate::stores::scanner::{is_number, is_word};
use crate::stores::scopes::ScopeReader;
use crate::stores::{ScopeAlias, Store, find_resource_type};

pub(super) fn is_project(text: &str) -> bool {
    is_word(text, "-.:", 1, 128) && !text.starts_with(['.', '-'])
}

/// Pairs two spellings of one project, given in either order, if one is the id and the other the number.
pub fn project_alias(one: &str, other: &str) -> Option<ScopeAlias> {
    let (id, number) = if is_number(one) { (other, one) } else { (one, other) };
    (is_project(id) && !is_number(id) && is_number(number)).then(|| ScopeAlias {
        store: Store::Google,
        name: id.to_owned(),
        alias: number.to_owned(),
    })
}

pub(super) fn reader(type_name: &str) -> Option<ScopeReader> {
    match type_name {
        "google_project" => Some(of_project),
        _ => find_resource_type(type_name).and(Some(of_object)),
    }
}

fn of_project(attributes: &Node) -> Option<ScopeAlias> {
    project_alias(attributes.text("project_id")?, attributes.get("number").as_plain()?)
}

/// `name` is Google's own spelling. The other attributes have the configuration's.
fn of_object(attributes: &Node) -> Option<ScopeAlias> {
    let project_in = |name| Some(parse(attributes.text(name)?)?.target.scope()?.to_owned());
    let answered = project_in("name")?;
    // Beside a full `secret`, `project` may be the provider's default, which is another project.
    let configured = project_in("secret").or_else(|| attributes.text("project").map(str::to_owned));
    [project_in("id"), configured].into_iter().flatten().find_map(|project| project_alias(&project, &answered))
}
