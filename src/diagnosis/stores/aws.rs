//! What the diagnosis must know about AWS.

use crate::config::Block;
use crate::diagnosis::case::Case;
use crate::diagnosis::knowledge::Knowledge;
use crate::diagnosis::restoration::{self, Restoration, UndatedVersions};
use crate::diagnosis::store_rules::{ServerCheck, Spelling, StoreRules, Versioning};
use crate::evidence::{Connection, Presence, VersionInfo};
use crate::state::Node;
use crate::stores::aws::{self, Service};
use crate::stores::{Class, Command, Mention, Reference, Target};

/// The length of the suffix that AWS gives a secret's name, with its hyphen.
const SUFFIX: usize = 7;

pub struct Aws;

impl StoreRules for Aws {
    fn spelling(&self) -> &'static Spelling {
        &Spelling {
            listing_types: &[
                "aws_secretsmanager_secrets",
                "aws_secretsmanager_secret_versions",
                "aws_ssm_parameters_by_path",
            ],
            version_arguments: &["version_id", "version_stage"],
            current_version_words: &["AWSCURRENT"],
            parent_arguments: &["secret_id", "secret_arn"],
            before_version_number: Some(":"),
            secret_arguments: &[],
        }
    }

    fn versioning(&self, target: &Target) -> Versioning {
        let lists_labels = matches!(target, Target::Aws(target) if target.service() == Service::Secret);
        Versioning { lists_labels, refresh_takes_latest: false, reader_gets_latest: false, serves_pending: false }
    }

    fn server_check(&self) -> Option<ServerCheck> {
        None
    }

    fn behind_alias(&self, target: &Target, presence: &Presence) -> Option<Reference> {
        presence.unique_id.as_deref().filter(|_| target.class() == Class::Alias).and_then(aws::parse)
    }

    /// A new secret gets another suffix, and a new key another id.
    fn is_name_enough(&self, reference: &Reference) -> bool {
        reference.unique_id.is_none() && reference.target.class() != Class::Key
    }

    fn refresh_reads(&self, _: &Node) -> bool {
        true
    }

    fn id_difference<'i>(&self, id: &'i str, _: &str) -> Option<(String, &'i str)> {
        id.get(id.len().checked_sub(SUFFIX)?..).map(|suffix| (suffix.to_owned(), suffix))
    }

    fn restoration(&self, target: &Target, presence: &Presence, version: &VersionInfo) -> Option<Restoration> {
        restoration::aws::of(target, presence, version)
    }

    fn undated_versions(&self, target: &Target, presence: &Presence) -> Option<UndatedVersions> {
        restoration::aws::undated(target, presence)
    }

    fn directed(&self, connection: &Connection, mut command: Command) -> Result<(Command, Option<String>), String> {
        command.extend(connection.configured("profile").map(|name| format!("--profile={name}")));
        let roles = ["assume_role.1.role_arn", "assume_role.0.role_arn", "assume_role_with_web_identity.0.role_arn"];
        let identity = roles.iter().find_map(|role| connection.configured(role)).map(str::to_owned).or_else(|| {
            let is_other = connection.unknown_place.is_some() || connection.configured("access_key").is_some();
            is_other.then(|| format!("provider {}", connection.name))
        });
        // With an ARN, a command in the wrong account fails. With a name, it writes there.
        match identity {
            Some(identity) if !command.iter().any(|word| word.starts_with("arn:")) => Err(format!(
                "the AWS CLI must be signed in as {identity}, and a script cannot check that. Do this by hand"
            )),
            identity => Ok((command, identity.map(|identity| format!("Sign the AWS CLI in as {identity} first.")))),
        }
    }

    fn may_name_nothing(&self, case: Case, mention: &Mention) -> bool {
        // A policy gives access to a hierarchy of parameters by the ARN of its path, which is no parameter.
        let target = &mention.reference.target;
        let is_in_policy = |other: &Mention| {
            let type_name = other.holder.instance().map_or("", |index| &case.state.resource_of(index).type_name);
            let has_statement = || other.holder.values(case.state).reveal().contains("Statement");
            other.resource_type().is_none()
                && (type_name.contains("policy") || other.path.contains("polic") || has_statement())
        };
        matches!(target, Target::Aws(it) if it.service() == Service::Parameter)
            && case.inventory.naming(target).all(is_in_policy)
            && case.others.iter().all(|(.., inventory)| inventory.producing(target).next().is_none())
    }

    fn without_version(&self, written: &str, version: &str) -> Option<String> {
        let before = written.strip_suffix(version)?;
        // ECS and CloudFormation count the colons of `:KEY:STAGE:VERSION`, so those stay.
        if before.ends_with(':') && version.parse::<u64>().is_err() {
            return Some(before.to_owned());
        }
        let marks = ["?version_id=", "&version_id=", "?version=", "&version=", "#", ":", "|"];
        marks.iter().find_map(|mark| before.strip_suffix(mark)).map(str::to_owned)
    }

    fn import_obstacle(
        &self,
        _: &Knowledge,
        _: &Mention,
        block: Option<&Block>,
        _: Option<&Reference>,
    ) -> Option<&'static str> {
        block?.sets("region").then_some("an import looks for it in the provider's region, and it sets its own")
    }
}
