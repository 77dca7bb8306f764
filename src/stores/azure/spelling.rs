//! Azure's spellings: URLs, ARM ids, and App Service's `@Microsoft.KeyVault(…)`.

use std::collections::HashMap;
use std::fmt;

use super::{Cloud, Collection, Target, schemes};
use crate::state::{Node, Span};
use crate::stores::finder::Parser;
use crate::stores::scanner::{Scanner, is_word, within};
use crate::stores::{self, Mention, Owns, Reference, Version, is_made_of};

pub(super) const ANCHORS: &[(&str, Parser)] = &[
    (".vault.", url),
    (".managedhsm.", url),
    ("/providers/microsoft.keyvault/", resource_id),
    ("@microsoft.keyvault", app_setting),
    ("ref+azurekeyvault:", schemes::vals),
];

/// The Resource Manager id of a vault or HSM.
#[derive(Clone, Copy, Debug)]
pub struct ArmId<'a> {
    pub id: &'a str,
    pub subscription: &'a str,
    /// May hold letters beyond ASCII, so it needs encoding in a URL.
    pub group: &'a str,
    pub name: &'a str,
    pub hsm: bool,
}

/// In the capitals that the provider requires, and not yet encoded for a URL.
impl fmt::Display for ArmId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subscription, group, name, hsm, .. } = self;
        let collection = if *hsm { "managedHSMs" } else { "vaults" };
        write!(
            f,
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.KeyVault/{collection}/{name}"
        )
    }
}

/// Whether `id` is the Resource Manager id of anything.
pub fn is_resource_id(id: &str) -> bool {
    id.get(..15).is_some_and(|start| start.eq_ignore_ascii_case("/subscriptions/")) && is_made_of(id, "-._/()|;")
}

/// The vault's id at the start of `text`.
pub fn arm_id(text: &str) -> Option<ArmId<'_>> {
    let mut scanner = Scanner::new(text, 0);
    let subscription = scanner.after("/subscriptions/", "-", 1, 36)?;
    scanner.eat("/resourcegroups/")?;
    let group = scanner.rest().split('/').next()?;
    let in_group = |c: char| c.is_alphanumeric() || "-_.()".contains(c);
    if group.is_empty() || group.ends_with('.') || !group.chars().all(in_group) {
        return None;
    }
    scanner.at += group.len();
    scanner.eat("/providers/microsoft.keyvault/")?;
    let hsm = scanner.eat("vaults/").is_none();
    let name = scanner.after(if hsm { "managedhsms/" } else { "" }, "-", 3, 24)?;
    Some(ArmId { id: &text[..scanner.at], subscription, group, name, hsm })
}

pub fn is_other_subscription(from: &Reference, to: &Reference) -> bool {
    let [from, to] = [from, to].map(|reference| reference.unique_id.as_deref().and_then(arm_id));
    from.zip(to).is_some_and(|(from, to)| !from.subscription.eq_ignore_ascii_case(to.subscription))
}

fn resource_id(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let start = text[..at].rmatch_indices('/').nth(3)?.0;
    let arm = arm_id(&text[start..])?;
    let mut scanner = Scanner::new(text, start + arm.id.len());
    let reference = item(&mut scanner, Target::of_vault(arm.name, Cloud::Public, arm.hsm)?, "/versions/");
    is_whole(&scanner).then(|| (start..scanner.at, reference.with_unique_id(Some(arm.id))))
}

pub(super) fn url(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let name_start = at - text[..at].bytes().rev().take_while(|&byte| within(byte, "-")).count();
    let (before, name) = text[..at].split_at(name_start);
    if before.ends_with(['.', '_', '}', '*', '%']) || name.eq_ignore_ascii_case("privatelink") {
        return None;
    }
    let mut scanner = Scanner::new(text, at);
    let hsm = scanner.eat(".vault.").is_none();
    scanner.eat(if hsm { ".managedhsm." } else { "" })?;
    let suffix = scanner.run("-.").trim_end_matches('.');
    let cloud = Cloud::ALL.into_iter().find(|cloud| cloud.suffix().eq_ignore_ascii_case(suffix))?;
    let other_port = scanner.after(":", "", 1, 5).is_some_and(|port| port != "443");
    if other_port || scanner.next_is(|byte| byte == b'@') {
        return None;
    }
    let reference = item(&mut scanner, Target::of_vault(name, cloud, hsm)?, "/");
    let scheme = name_start.checked_sub(8).filter(|&start| Scanner::new(text, start).eat("https://").is_some());
    is_whole(&scanner).then(|| (scheme.unwrap_or(name_start)..scanner.at, reference))
}

/// The object that follows a vault's name, or the vault itself.
fn item(scanner: &mut Scanner, vault: Target, before_version: &str) -> Reference {
    let object = scanner.attempt(|scanner| {
        let word = scanner.after("/", "", 4, 12)?;
        let collection =
            Collection::ALL.into_iter().find(|collection| collection.as_str().eq_ignore_ascii_case(word))?;
        let name = scanner.after("/", "-", 1, 127)?;
        let reserved = ["issuers", "contacts"].iter().any(|reserved| reserved.eq_ignore_ascii_case(name));
        let cut_short = scanner.next_is(|byte| b"_${%".contains(&byte));
        vault
            .with_item(collection, name)
            .filter(|_| !(cut_short || (reserved && collection == Collection::Certificates)))
    });
    match object {
        Some(object) => {
            Reference::new(stores::Target::Azure(object), version(scanner.after(before_version, "", 32, 32)))
        }
        None => Reference::new(stores::Target::Azure(vault), Version::Whole),
    }
}

/// A pipeline's `***` or a wildcard leaves a reference incomplete.
fn is_whole(scanner: &Scanner) -> bool {
    !scanner.rest().trim_start_matches(|c: char| c == '/' || c.is_ascii_alphanumeric()).starts_with("***")
}

pub(super) fn version(id: Option<&str>) -> Version {
    id.filter(|id| is_word(id, "", 32, 32)).map_or(Version::Latest, |id| Version::Exact(id.to_ascii_lowercase().into()))
}

/// The form with `VaultName=`. The one with `SecretUri=` is found by its URL.
fn app_setting(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    scanner.eat("@microsoft.keyvault")?;
    scanner.after(" ", "", 0, 0);
    let inside = scanner.after("(", "-=; \t", 1, 400)?;
    scanner.eat(")")?;
    let [mut vault, mut name, mut id] = [None; 3];
    for part in inside.split(';').filter(|part| !part.trim().is_empty()) {
        let (key, value) = part.split_once('=')?;
        match key.trim().to_ascii_lowercase().as_str() {
            "vaultname" => vault = Some(value.trim()),
            "secretname" => name = Some(value.trim()),
            "secretversion" => id = Some(value.trim()),
            _ => return None,
        }
    }
    let target = Target::of_vault(vault?, Cloud::Public, false)?.with_item(Collection::Secrets, name?)?;
    Some((at..scanner.at, Reference::new(stores::Target::Azure(target), version(id))))
}

fn is_abroad(mention: &Mention) -> bool {
    matches!(&mention.reference.target, stores::Target::Azure(target) if target.cloud != Cloud::Public)
}

fn has_host(mention: &Mention) -> bool {
    // An access policy or a split reference is shown as a URL, though it was read from an ARM id.
    let is_respelled =
        mention.reference.unique_id.is_some() && mention.resource_type().is_none_or(|it| it.owns == Owns::Attachment);
    is_abroad(mention) || (mention.text.to_ascii_lowercase().contains(".azure.net") && !is_respelled)
}

pub(super) fn has_no_host(mentions: &[Mention]) -> bool {
    !mentions.iter().any(|mention| matches!(mention.reference.target, stores::Target::Azure(_)) && has_host(mention))
}

/// Puts references that have no host into the cloud where this state's URLs place their vault.
pub(super) fn complete_clouds(mentions: &mut [Mention]) {
    if !mentions.iter().any(is_abroad) {
        return;
    }
    let mut clouds = HashMap::new();
    for mention in mentions.iter().filter(|mention| has_host(mention)) {
        if let stores::Target::Azure(target) = &mention.reference.target {
            clouds.insert(target.vault().to_owned(), target.cloud);
        }
    }
    let only = clouds.values().next().copied().filter(|first| clouds.values().all(|cloud| cloud == first));
    for mention in mentions.iter_mut().filter(|mention| !has_host(mention)) {
        if let stores::Target::Azure(target) = &mut mention.reference.target {
            target.cloud = clouds.get(target.vault()).copied().or(only).unwrap_or(Cloud::Public);
        }
    }
}

/// The reference that a whole attribute spells, as a URL or as an ARM id.
pub(super) fn parse(text: &str) -> Option<Reference> {
    let (span, reference) = match text.starts_with('/') {
        true => resource_id(text, text.match_indices('/').nth(4)?.0, None),
        false => url(text, text.find('.')?, None),
    }?;
    (span.start == 0).then_some(reference)
}
