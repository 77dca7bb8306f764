//! Names and ARNs behind the schemes of vals, Go CDK, Spring Cloud AWS and Serverless.

use super::spelling::{home_in, home_of, labelled, read_arn, read_name, tail};
use super::target::Home;
use super::{Service, Target};
use crate::state::{Node, Span};
use crate::stores::scanner::Scanner;
use crate::stores::schemes::UrlQuery;
use crate::stores::{self, Reference, Version};

const SECRET_AS_PARAMETER: &str = "/aws/reference/secretsmanager/";

/// `ref+awssecrets://NAME?region=…&version_id=…`, and the other URLs of that shape.
pub(super) fn url(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    let scheme = scanner.run("+").to_ascii_lowercase();
    scanner.eat("://")?;
    let start = scanner.at;
    let service = match &*scheme {
        "ref+awssecrets" | "awssecretsmanager" => Service::Secret,
        "ref+awsssm" | "awsparamstore" => Service::Parameter,
        // After `ref+` comes a ciphertext.
        "awskms" if text[..at].ends_with('+') => return None,
        "awskms" => scanner.eat("alias/").map_or(Service::Key, |()| Service::Alias),
        _ => return None,
    };
    let name_start = scanner.at;
    // In vals, a plus sign ends the reference.
    let name = scanner.run(&format!("{}:", service.alphabet().replace('+', "")));
    let name_end = scanner.at;
    if scanner.next_is(|byte| b"*${%<".contains(&byte)) {
        return None;
    }
    let query = UrlQuery::read(&mut scanner);
    // With a fragment, vals reads all parameters under a path.
    if scheme == "ref+awsssm" && scanner.next_is(|byte| byte == b'#') && query.get("mode") != Some("singleparam") {
        return None;
    }
    let mut own = Scanner::new(&text[..name_end], name_start);
    let reference = if name.starts_with("arn:") {
        read_arn(&mut own).map(|target| tail(&mut own, target))?
    } else {
        // Another role or profile may be another account.
        if ["role_arn", "role", "profile", "endpoint"].iter().any(|option| query.get(option).is_some()) {
            return None;
        }
        by_name(&mut own, service, home(query.get("region"), attributes)?)?
    };
    let option = ["version_id", "version_stage", "version"].iter().find_map(|option| query.shown(option));
    match (option, &reference.target) {
        (Some((id, end)), stores::Target::Aws(target)) if is_version(id) => {
            Some((start..end, Reference { version: labelled(target, id), ..reference }))
        }
        _ => Some((start..own.at, reference)),
    }
}

/// `spring.config.import=aws-secretsmanager:NAME`.
pub(super) fn spring(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    scanner.eat("aws-secretsmanager:")?;
    // An ARN is found by itself, and an optional secret need not exist.
    if text[..at].ends_with("optional:") || scanner.rest().starts_with("arn:") {
        return None;
    }
    let start = scanner.at;
    by_name(&mut scanner, Service::Secret, home(None, attributes)?).map(|reference| (start..scanner.at, reference))
}

/// `${ssm:NAME}` and `${ssm(REGION):NAME}`. One with a default after a comma need not exist.
pub(super) fn serverless(text: &str, at: usize, attributes: Option<&Node>) -> Option<(Span, Reference)> {
    let mut scanner = Scanner::new(text, at);
    scanner.eat("${ssm")?;
    let options = scanner.attempt(|scanner| Some((scanner.after("(", "-, ", 1, 64)?, scanner.eat(")")?).0));
    let region = options.into_iter().flat_map(|list| list.split(',')).map(str::trim).find(|word| word.contains('-'));
    scanner.eat(":").filter(|()| !scanner.rest().starts_with("arn:"))?;
    let service = scanner.eat(SECRET_AS_PARAMETER).map_or(Service::Parameter, |()| Service::Secret);
    let start = scanner.at;
    let reference = by_name(&mut scanner, service, home(region, attributes)?)?;
    scanner.next_is(|byte| b"}~".contains(&byte)).then_some((start..scanner.at, reference))
}

fn by_name(scanner: &mut Scanner, service: Service, home: Home) -> Option<Reference> {
    let target: Target = read_name(scanner, service, home)?;
    let reference = tail(scanner, target).with_unique_id(None);
    (reference.version != Version::Whole || !scanner.next_is(|byte| byte == b':')).then_some(reference)
}

/// The region that the reference gives, or else the holder's own; and the holder's account, if it has one.
fn home<'a>(region: Option<&'a str>, attributes: Option<&'a Node>) -> Option<Home<'a>> {
    match (region, attributes.and_then(home_of)) {
        (Some(region), Some(own)) => Some(Home { region, ..own }),
        (region, own) => region.map(home_in).or(own),
    }
}

fn is_version(id: &str) -> bool {
    stores::is_made_of(id, "-_")
}
