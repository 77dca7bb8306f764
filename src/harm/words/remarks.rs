//! Why a change is harmless, what is assumed, and what else to expect.

use super::{describe, in_a_row, the_fields};
use crate::evidence::{ALLOWANCES_FILE, Allowance, Unreadable};
use crate::harm::{Assumption, Gap, Harmless, Notice, Ruling};
use crate::stores::{Release, Store};
use crate::words::count;

const READ_THE_PLAN: &str = "It may act differently, so read its changes to secrets and keys yourself too.";

impl Ruling {
    pub fn says(&self) -> String {
        match self {
            Self::Harm(harm) => harm.says(),
            Self::Failure(failure) => failure.says(),
            Self::Doubt(doubt) => doubt.says(),
            Self::NotJudged => "tfmend has no rule for what this change loses.".to_owned(),
            Self::Harmless(reason) => reason.says(),
        }
    }
}

impl Harmless {
    fn says(&self) -> String {
        match self {
            Self::OnlyInState => "It changes only the state.",
            Self::NewObject => "It creates something new.",
            Self::CannotOverwrite => "It creates something new, or fails if the name is taken.",
            Self::Recovered => "The provider recovers the deleted one as it was.",
            Self::NoSecretChanges => "It changes no secret that the plan shows.",
            Self::LiveValue => "It writes the live value.",
            Self::OnlySettings => "It changes only settings, and every secret field stays as it is.",
            Self::NewValue => "It writes a value that the secret never had.",
            Self::OverOwnValue => "The value that it replaces is Terraform's own.",
            Self::StaysInStore => "The delete leaves it in its store.",
            Self::DestroyedAlready => "Its value is destroyed already.",
            Self::RotatedOnPurpose => "It is rotated on purpose.",
            Self::GeneratorRetired => "No live value changes because it goes.",
            Self::JudgedAtHolders => "The instances that hold its value are judged.",
            Self::Assumed(assumption) => return assumption.says(),
        }
        .to_owned()
    }
}

impl Assumption {
    pub fn says(&self) -> String {
        match self {
            Self::NewValue(gaps) => {
                format!("tfmend assumes that the new value is really new. It could not compare all earlier values. {}", Gap::words(gaps))
            }
            Self::NotRecreated(gap) => format!(
                "No version of this secret has the new value. tfmend assumes that nobody deleted the secret and created it \
                 again. {}",
                gap.sentence()
            ),
            Self::OwnValue(gaps) => {
                format!("tfmend assumes that nobody has changed the live value outside Terraform. {}", Gap::words(gaps))
            }
            Self::Refreshed(gaps) => format!("tfmend assumes that the plan shows the live value. {}", Gap::words(gaps)),
            Self::FirstOfItsKind(gap) => format!(
                "tfmend assumes that this instance is new, and that no earlier one was dropped from the state. {}",
                gap.sentence()
            ),
            Self::NotMoved => {
                "No mount has the accessor that the state knows. tfmend assumes that the old one was deleted, and not moved.".into()
            }
            Self::NotMigrated => {
                "The state has no earlier version. tfmend assumes that it was not moved from another backend after a rotation.".into()
            }
            Self::NotImported(trigger) => format!(
                "It has no `{trigger}` in the state, and gets a new value. tfmend assumes that you added `{trigger}` to rotate it. \
                 After `terraform import`, the plan looks the same."
            ),
            Self::NameIsFree => "Its name is known only after the apply. tfmend assumes that no secret has that name.".into(),
            Self::CreatesUnasked => {
                "Its store gave no answer. tfmend assumes that the name is free. If not, the create fails, and changes nothing.".into()
            }
            Self::SettingsRollBack(argument) => format!(
                "`{argument}` goes back to an earlier text. tfmend assumes that this rolls back settings, and no password."
            ),
            Self::KeyStaysUsable(argument) => format!("`{argument}` is known only after the apply. tfmend assumes that it leaves the key usable."),
            Self::OfStore(text) => (*text).to_owned(),
            Self::Allowed(objection) => format!("You allowed this: {objection}"),
        }
        .trim_end()
        .to_owned()
    }
}

impl Gap {
    pub(super) fn words(gaps: &[Self]) -> String {
        Vec::from_iter(gaps.iter().map(Self::sentence)).join(" ")
    }

    fn sentence(&self) -> String {
        match self {
            Self::WriteOnly => "The new value is write-only.".to_owned(),
            Self::KnownAfterApply => "The new value is known only after the apply.".to_owned(),
            Self::ValuesNotAsked => "The store was not asked for its values.".to_owned(),
            Self::ValuesTurnedOff => "With --metadata-only, the store's values are not read.".to_owned(),
            Self::ValuesRefused { why, next_step } => {
                format!("The store's values could not be read ({why}): {next_step}.")
            }
            Self::NoVersions => "The store keeps no versions.".to_owned(),
            Self::Versions(why, versions) => {
                let why = match why {
                    Unreadable::Disabled => "disabled",
                    Unreadable::Deleted => "deleted",
                    Unreadable::Destroyed => "destroyed",
                    Unreadable::Refused => "closed to this role",
                };
                match &versions[..] {
                    [only] => format!("Version {only} is {why}."),
                    several => format!("Versions {} are {why}.", in_a_row(several)),
                }
            }
            Self::SkippedVersions(number) => format!("tfmend did not compare {}.", count(*number, "older version")),
            Self::Past(why) => format!("The state's earlier versions do not help: {why}."),
        }
    }
}

impl Notice {
    pub fn says(&self) -> String {
        match self {
            Self::Revert { fields, source } => format!(
                "The plan puts back {} as in {}. Terraform wrote the live value, so this is your own revert.",
                the_fields(fields),
                source.words()
            ),
            Self::SettingGoesBack { fields, source } => {
                format!("The plan puts back {} as in {}. tfmend takes that for a setting.", the_fields(fields), source.words())
            }
            Self::SettingEmptied(fields) => format!("The plan empties {}. tfmend takes that for a setting.", the_fields(fields)),
            Self::FieldsRemoved(fields) => format!("The plan removes {}. Check that nothing reads that.", the_fields(fields)),
            Self::TakesValueOf(other) => {
                format!("It gets the value that {other} has now. Check that no list or `count` has shifted.")
            }
            Self::SharedWith(other) => format!("{other} writes the same secret. Only one of the two values stays."),
            Self::LastingAllowance(entry) => {
                format!("With the plan's JSON alone, {entry} cannot lapse by itself. Remove it after the apply.")
            }
            Self::OverOutsideKeys => {
                "It gets a new value. Its data was last written outside Terraform, and the store keeps no copy of that.".into()
            }
            Self::OverOutsideValue => {
                "The new value follows one that was written outside Terraform. That one stays in the store as an older version.".into()
            }
            Self::DestroysOldVersion { argument, value } => format!(
                "The new value destroys the old version for good. To keep it, first apply `{argument} = \"{value}\"`."
            ),
            Self::FailsIfValueChanges => "Its value is known only during the apply, and the provider has planned an \
                 update. If the value changes, the apply fails. Then plan and apply again."
                .to_owned(),
            Self::SecondApply(consumers) => {
                format!("After this apply, {} will be one version behind. Plan and apply a second time.", in_a_row(consumers))
            }
            Self::OfStore(text) => (*text).to_owned(),
            Self::LeftInStore(target) => format!("The value of {} stays in the store, outside the state.", describe(target)),
            Self::HidesAdoption { generator, secret } => format!(
                "Repair first, with `tfmend fix --live --adopt {} --write`. This apply records the new version of {}, \
                 but {generator} and its copies keep the value that they have. After the apply, a scan may no longer find that.",
                crate::quote::sh(&generator.to_string()),
                describe(secret)
            ),
            Self::CreatedWithConfiguredValue { secret, version } => format!(
                "The apply creates {} again, with the value in the configuration. The state records version {version}, \
                 which may have had a newer value. If so, write that value again after the apply.",
                describe(secret)
            ),
            Self::RefreshOnly => "This plan only saves a refresh. It does not show what the next apply does.".to_owned(),
            Self::NewerProvider { store, release, is_lower_bound } => of_newer_provider(*store, *release, *is_lower_bound),
            Self::OlderProvider { store, release } => of_older_provider(*store, *release),
            Self::UnmarkedAllowance { allowance, entries } => format!(
                "--allow {allowance} has no mark, so it allows any later harm there too. In its place, give {}.",
                in_a_row(entries)
            ),
            Self::LapsedAllowance(allowance) => format!(
                "{} has lapsed, or is mistyped: the live version, the action or the harm is another one now.",
                place_of(allowance)
            ),
            Self::UnusedAllowance(allowance) => format!("{} allows nothing in this plan. You can remove it.", place_of(allowance)),
        }
    }
}

fn of_newer_provider(store: Store, release: Release, is_lower_bound: bool) -> String {
    let (name, newest) = (store.provider(), store.tried_releases().newest);
    let or_later = if is_lower_bound { " or later" } else { "" };
    format!(
        "The {name} provider is release {release}{or_later}. The newest that tfmend was tried with is {newest}. {READ_THE_PLAN}"
    )
}

fn of_older_provider(store: Store, release: Release) -> String {
    let (name, oldest) = (store.provider(), store.tried_releases().oldest);
    format!(
        "The {name} provider is release {release}. The oldest that tfmend was tried with is {oldest}. {READ_THE_PLAN}"
    )
}

fn place_of(allowance: &Allowance) -> String {
    match allowance {
        Allowance::Marked { line: Some(line), .. } => format!("{allowance}, in line {line} of {ALLOWANCES_FILE},"),
        _ => format!("--allow {allowance}"),
    }
}
