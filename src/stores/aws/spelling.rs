//! AWS's spellings: ARNs with their tails, CloudFormation's `{{resolve:…}}`, and bare names where
//! the attribute says what they are.

use std::sync::Arc;

use super::target::Home;
use super::{Service, Target, schemes};
use crate::state::{Node, Span};
use crate::stores::finder::Parser;
use crate::stores::place::Place;
use crate::stores::scanner::{Scanner, is_number};
use crate::stores::schemes::version_after_key;
use crate::stores::{self, Object, Reference, Version};

pub(super) const ANCHORS: &[(&str, Parser)] = &[
    (":secretsmanager:", arn),
    (":ssm:", arn),
    (":kms:", arn),
    ("{{resolve:", dynamic),
    ("valuefrom", ecs_parameter),
    ("ref+awss", schemes::url),
    ("awssecretsmanager:", schemes::url),
    ("awsparamstore:", schemes::url),
    ("awskms:", schemes::url),
    ("aws-secretsmanager:", schemes::spring),
    ("${ssm", schemes::serverless),
];

const SERVICES: [Service; 4] = [Service::Secret, Service::Parameter, Service::Key, Service::Alias];

/// The reference that a whole attribute spells as an ARN.
pub fn parse(text: &str) -> Option<Reference> {
    let mut scanner = Scanner::new(text, 0);
    let target = read_arn(&mut scanner)?;
    Some(tail(&mut scanner, target))
}

fn arn(text: &str, at: usize, _: Option<&Node>) -> Option<(Span, Reference)> {
    let start = text[..at].rfind(':')?.checked_sub(3)?;
    let mut scanner = Scanner::new(text, start);
    let target = read_arn(&mut scanner)?;
    let mut reference = tail(&mut scanner, target.clone());
    // argocd-vault-plugin writes `<path:ARN#KEY#VERSION>`.
    if text[..start].ends_with("path:")
        && let Some(id) = version_after_key(&mut scanner)
    {
        reference.version = labelled(&target, id);
    }
    Some((start..scanner.at, reference))
}

fn read_home<'a>(scanner: &mut Scanner<'a>) -> Option<(Home<'a>, &'a str)> {
    let partition = scanner.after("arn:", "-", 3, 16)?;
    let service = scanner.after(":", "-", 2, 40)?;
    let (region, account) = (scanner.after(":", "-", 0, 32)?, scanner.after(":", "", 12, 12)?);
    scanner.eat(":").map(|()| (Home { partition, region, account }, service))
}

pub(super) fn read_arn(scanner: &mut Scanner) -> Option<Target> {
    let (home, name) = read_home(scanner)?;
    let service = SERVICES
        .into_iter()
        .find(|service| service.spelling().0 == name && scanner.eat(service.spelling().1).is_some())?;
    read_name(scanner, service, home)
}

pub(super) fn read_name(scanner: &mut Scanner, service: Service, home: Home) -> Option<Target> {
    let run = scanner.run(service.alphabet());
    let name = run.trim_end_matches('.');
    // A policy's pattern names no one object.
    let rest = scanner.rest();
    let is_query = ["?version", "?region=", "?awssdk=", "?decoder="].iter().any(|query| rest.starts_with(query));
    if (rest.starts_with(['*', '?', '$', '{']) && !is_query) || name.ends_with('/') {
        return None;
    }
    // A service manages the secrets that are named like `rds!db-…`.
    if rest.strip_prefix('!').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
        return None;
    }
    scanner.at -= run.len() - name.len();
    Target::new(service, home, name)
}

/// `|VERSION`, ECS's `:KEY:STAGE:VERSION`, or a parameter's `:VERSION`.
pub(super) fn tail(scanner: &mut Scanner, target: Target) -> Reference {
    let version = match target.service() {
        Service::Secret => scanner.after("|", "-_", 1, 64).map(|id| labelled(&target, id)).or_else(|| {
            scanner.attempt(|scanner| {
                scanner.after(":SecretString", "", 0, 0);
                scanner.after(":", "-_./ ", 0, 256)?;
                let stage = scanner.after(":", "-_", 0, 256)?;
                let id = scanner.after(":", "-_", 0, 64).filter(|id| !id.is_empty()).unwrap_or(stage);
                Some(id).filter(|id| !id.is_empty()).map(|id| labelled(&target, id))
            })
        }),
        Service::Parameter => scanner.after(":", "-_", 1, 100).map(|id| labelled(&target, id)),
        Service::Key | Service::Alias => None,
    };
    let unique_id = target.name_without_suffix().and(target.account()).map(|_| Arc::from(target.arn()));
    Reference { unique_id, ..Reference::new(stores::Target::Aws(target), version.unwrap_or(Version::Whole)) }
}

pub(super) fn labelled(target: &Target, id: &str) -> Version {
    if target.accepts_version(id) { Version::Exact(id.into()) } else { Version::Label(id.into()) }
}

/// An ARN, or a bare name in the region and account of the instance that holds it.
fn arn_or_name(scanner: &mut Scanner, service: Service, attributes: Option<&Node>) -> Option<Reference> {
    if scanner.rest().starts_with("arn:") {
        return read_arn(scanner).map(|target| tail(scanner, target));
    }
    let target = read_name(scanner, service, home_of(attributes?)?)?;
    Some(tail(scanner, target).with_unique_id(None))
}

pub(super) fn named(text: &str, service: Service, attributes: &Node) -> Option<Reference> {
    let mut scanner = Scanner::new(text, 0);
    arn_or_name(&mut scanner, service, Some(attributes))
        .filter(|_| scanner.rest().is_empty() || scanner.rest().starts_with(':'))
}

pub(super) fn home_of<'a>(attributes: &'a Node) -> Option<Home<'a>> {
    let own = ["arn", "id"].iter().find_map(|name| read_home(&mut Scanner::new(attributes.text(name)?, 0)));
    let region = own.map(|(home, _)| home.region).filter(|region| !region.is_empty()).or(attributes.text("region"))?;
    Some(own.map_or(home_in(region), |(home, _)| Home { region, ..home }))
}

/// By the instance's identity, or else by its own ARN.
pub(super) fn account_of(entry: &Node) -> Option<String> {
    let by_arn = || Some(read_home(&mut Scanner::new(entry.get("attributes").text("arn")?, 0))?.0.account);
    entry.get("identity").text("account_id").or_else(by_arn).map(str::to_owned)
}

pub(super) fn home_in(region: &str) -> Home<'_> {
    let partition = match region {
        _ if region.starts_with("cn-") => "aws-cn",
        _ if region.starts_with("us-gov-") => "aws-us-gov",
        _ => "aws",
    };
    Home { partition, region, account: "" }
}

/// An ARN, or a bare name in this region of the caller's account.
pub(super) fn in_region(text: &str, service: Service, region: &str) -> Option<Reference> {
    let by_name = || Target::new(service, home_in(region), text).map(stores::Target::Aws);
    parse(text).or_else(|| Some(Reference::new(by_name()?, Version::Whole)))
}

fn dynamic(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    let service = match scanner.after("{{resolve:", "-", 3, 14)? {
        "secretsmanager" => Service::Secret,
        "ssm" | "ssm-secure" => Service::Parameter,
        _ => return None,
    };
    scanner.eat(":")?;
    let start = scanner.at;
    arn_or_name(&mut scanner, service, attributes).map(|reference| (start..scanner.at, reference))
}

/// In a task definition, a `valueFrom` that is no ARN is a parameter's name.
fn ecs_parameter(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)> {
    attributes?.member("container_definitions")?;
    let mut scanner = Scanner::new(text, at);
    scanner.eat("valueFrom\":")?;
    scanner.eat(" ");
    scanner.eat("\"")?;
    let start = scanner.at;
    arn_or_name(&mut scanner, Service::Parameter, attributes).map(|reference| (start..scanner.at, reference))
}

/// A bare name or id, where the attribute or its sibling says what it names.
pub(super) fn joined(place: &Place) -> Option<Reference> {
    let type_name = place.type_name.strip_prefix("aws_")?;
    let name = place.name();
    let service = if type_name == "codebuild_project" && name == "value" {
        match place.parent.text("type")? {
            "SECRETS_MANAGER" => Service::Secret,
            "PARAMETER_STORE" => Service::Parameter,
            _ => return None,
        }
    } else if (name.contains("kms") && name.contains("key"))
        || (name == "key_id" && (type_name.starts_with("kms_") || type_name == "ssm_parameter"))
    {
        return key(place);
    } else {
        return None;
    };
    named(place.text, service, place.attributes).filter(|_| !is_number(place.text))
}

/// The key of a replica is in the region that stands beside it.
fn key(place: &Place) -> Option<Reference> {
    let found = match place.text.strip_prefix("alias/") {
        Some(alias) => named(alias, Service::Alias, place.attributes),
        None => named(place.text, Service::Key, place.attributes),
    }?;
    let zone = || Some(place.parent.text("availability_zone_name")?.trim_end_matches(char::is_alphabetic));
    let region =
        ["region", "region_name", "destination_region", "target_region"].iter().find_map(|it| place.parent.text(it));
    match (&found.target, region.or_else(zone).filter(|_| !place.path.is_top_level())) {
        (stores::Target::Aws(key), Some(region)) => {
            Some(Reference { target: stores::Target::Aws(key.in_region(region)?), ..found })
        }
        _ => Some(found),
    }
}

/// It stands for the region in a request that names no object.
pub fn somewhere_in(region: &str) -> Option<Target> {
    match in_region("any", Service::Alias, region)?.target {
        stores::Target::Aws(target) => Some(target),
        _ => None,
    }
}
