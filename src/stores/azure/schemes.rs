//! A secret's vault and name behind the scheme of vals.

use super::spelling::version;
use super::{Cloud, Collection, Target};
use crate::state::{Node, Span};
use crate::stores::scanner::Scanner;
use crate::stores::schemes::is_template;
use crate::stores::{self, Reference};

/// `ref+azurekeyvault://VAULT/NAME[/VERSION]`, where the vault is a name or a host.
pub(super) fn vals(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    let vault = scanner.after("ref+azurekeyvault://", "-", 3, 24)?;
    let cloud = match scanner.after(".vault.", "-.", 1, 64) {
        Some(suffix) => Cloud::ALL.into_iter().find(|cloud| cloud.suffix().eq_ignore_ascii_case(suffix))?,
        None => Cloud::Public,
    };
    let (name, id) = (scanner.after("/", "-", 1, 127)?, scanner.after("/", "", 32, 32));
    let goes_on =
        scanner.rest().trim_start_matches('/').starts_with(|next: char| next.is_alphanumeric() || next == '_');
    if goes_on || is_template(&scanner) {
        return None;
    }
    let target = Target::of_vault(vault, cloud, false)?.with_item(Collection::Secrets, name)?;
    Some((at..scanner.at, Reference::new(stores::Target::Azure(target), version(id))))
}
