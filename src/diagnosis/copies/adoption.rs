//! Giving a generator the live value of the secret that it feeds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::past::{Pasts, SecretPast};
use crate::diagnosis::case::Case;
use crate::diagnosis::choose::Decision;
use crate::diagnosis::fault::Stale;
use crate::diagnosis::finding::{Adoption, Choice, Remedy, Repair};
use crate::evidence::ValueAnswer;
use crate::stores::{MASK, Reference, Version};
use crate::values::field_kinds::{is_placeholder, is_plain_name};
use crate::values::fields::{FieldMap, FieldPath, SHORTEST_SECRET};
use crate::values::{Generator, SecretText, holds, is_half_replaced, part_in_place_of, telling_parts};
use crate::words::in_a_row;

const NEVER_HELD: &str = "no known version of the secret has the generator's result, so the generator may be the newer \
    of the two. If the secret had that result, give an earlier state with --previous";

#[derive(Default)]
pub struct Adoptions {
    /// By the generator's instance. An error says what stands in the way, as a step to take.
    pub(super) by_generator: BTreeMap<usize, Result<Arc<Adoption>, String>>,
    /// By a secret's instance: the adoptions after which its configuration gives the live value.
    by_secret: HashMap<usize, Vec<Arc<Adoption>>>,
}

/// One secret that a generator feeds, with the position of the result that it gets.
type Feeding<'p> = (&'p SecretPast<'p>, &'p Generator, usize);

impl Adoptions {
    pub fn of(case: Case, pasts: &Pasts) -> Self {
        let mut feedings: BTreeMap<usize, Vec<Feeding>> = BTreeMap::new();
        for past in &pasts.0 {
            for (generator, result) in &past.generators {
                feedings.entry(generator.instance).or_default().push((past, generator, *result));
            }
        }
        let by_generator = feedings.into_iter().map(|(instance, secrets)| (instance, adoption(case, &secrets)));
        let mut adoptions = Self { by_generator: by_generator.collect(), by_secret: HashMap::default() };
        for past in pasts.0.iter().filter(|past| !past.generators.is_empty()) {
            let own = past.generators.iter().map(|(it, _)| adoptions.by_generator[&it.instance].clone().ok());
            if let Some(own) = own.collect::<Option<Vec<_>>>().filter(|own| explain_live_value(past, own)) {
                adoptions.by_secret.insert(past.instance, own);
            }
        }
        adoptions
    }

    pub fn for_secret(&self, instance: usize) -> Option<&[Arc<Adoption>]> {
        self.by_secret.get(&instance).map(Vec::as_slice)
    }
}

fn adoption(case: Case, feedings: &[Feeding]) -> Result<Arc<Adoption>, String> {
    let (first, generator, _) = feedings[0];
    let address = case.state.address(generator.instance);
    let mut results = Vec::new();
    for &(past, generator, result) in feedings {
        let name = past.mention.reference.target.short_name();
        let why = |why: String| format!("{address} cannot adopt the value of {name}: {why}");
        results.push(live_result(case, past, generator, result).map_err(why)?);
    }
    let result = results.iter().cloned().collect::<Option<Vec<_>>>().and_then(|mut all| all.pop());
    if result.is_some() && results.iter().any(|other| *other != result) {
        let names = Vec::from_iter(feedings.iter().map(|(past, ..)| past.mention.reference.target.short_name()));
        return Err(format!(
            "{address} feeds {}, and their live values differ. Give them one value, or each a generator of its own",
            in_a_row(&names)
        ));
    }
    let settled = feedings.iter().filter(|(past, ..)| past.stale.is_none() && past.holds_earlier);
    Ok(Arc::new(Adoption {
        generator: generator.instance,
        from: live_version(first),
        result,
        revisions: feedings.iter().filter_map(|(past, ..)| Some((past.instance, past.revision.clone()?))).collect(),
        cautions: feedings.iter().filter_map(other_changes).collect(),
        secrets: feedings.iter().map(|(past, ..)| past.mention.reference.clone()).collect(),
        settled_secrets: settled.map(|(past, ..)| past.instance).collect(),
    }))
}

/// A password often changes together with its user's name, and the generator gives only the password.
fn other_changes(&(past, generator, position): &Feeding) -> Option<String> {
    let result = &generator.results[position].1;
    let (then, now) = (FieldMap::of_text(past.value_with(result)?), FieldMap::of_text(past.now.as_deref()?));
    let is_other = |path: &&FieldPath| {
        then.text(path).is_some_and(|text| !holds(text, result.reveal()) && now.text(path) != Some(text))
    };
    let name = |path: &FieldPath| path.first().filter(|name| is_plain_name(name)).map_or(MASK.to_owned(), Clone::clone);
    let names = BTreeSet::from_iter(then.iter().map(|(path, _)| path).filter(is_other).map(name));
    (!names.is_empty()).then(|| {
        format!(
            "In {}, more has changed than the password: {}. Change that in the configuration before you apply, or the \
         copies get the new password with the old rest.",
            past.mention.reference.target.short_name(),
            in_a_row(&Vec::from_iter(names))
        )
    })
}

/// `None` where the live value can be read, and has not been yet.
fn live_result(
    case: Case,
    past: &SecretPast,
    generator: &Generator,
    position: usize,
) -> Result<Option<SecretText>, String> {
    let (attribute, text) = &generator.results[position];
    let history = match past.answer {
        _ if generator.may_be_name() => {
            return Err("Terraform prints the result of a random_string in each plan. Use a random_password in its \
                        place, and import the live value into that"
                .to_owned());
        }
        _ if case.evidence.live.is_none() => return Err("tfmend must read it from the store. Add --live".to_owned()),
        _ if case.evidence.metadata_only => return Err("with --metadata-only, tfmend reads no value".to_owned()),
        // Without versions, a read shows no more of the past.
        _ if past.keeps_no_versions && past.now.is_some() && past.value_with(text).is_none() => {
            return Err(NEVER_HELD.to_owned());
        }
        None | Some(ValueAnswer::TurnedOff) => return Ok(None),
        Some(ValueAnswer::Refused { why, next_step } | ValueAnswer::Failed { why, next_step }) => {
            return Err(format!("it could not be read ({why}). Next: {next_step}"));
        }
        Some(ValueAnswer::Read(history)) => history,
    };
    let Some((stored, live)) = history.live.as_ref().and_then(|stored| Some((stored, stored.text()?))) else {
        return Err("its newest version cannot be read. Enable or restore that, or add a newer one".to_owned());
    };
    let checked = past.stale.as_ref().and_then(Stale::current).and_then(|to| to.version.exact());
    if checked.zip(stored.version.as_deref()).is_some_and(|(checked, read)| checked != read) {
        return Err("it got another version while tfmend read it. Check again".to_owned());
    }
    let value = past.value_with(text).ok_or(NEVER_HELD)?;
    if is_half_replaced(value, text.reveal(), live) {
        return Err(
            "the old password still stands inside another of its fields, such as a URL. Change it there too".to_owned()
        );
    }
    let result = part_in_place_of(value, text.reveal(), live).and_then(|part| generator.result_from(attribute, &part));
    match result {
        None => Err("the live value has another form, so tfmend cannot tell which part is the password".to_owned()),
        Some(result) if result.trim().len() < SHORTEST_SECRET || is_placeholder(&result) => {
            Err("the live password is empty, very short or a placeholder. Give the secret a real one".to_owned())
        }
        Some(result) if result.trim() != result => Err("the live password has a space or a line break at one end, as \
            `echo` adds it. Write it again without that"
            .to_owned()),
        Some(result) => Ok(Some(SecretText::new(result))),
    }
}

fn live_version(past: &SecretPast) -> Reference {
    let read = match past.answer {
        Some(ValueAnswer::Read(history)) => history.live.as_ref().and_then(|stored| stored.version.as_deref()),
        _ => None,
    };
    let checked = past.stale.as_ref().and_then(Stale::current).unwrap_or(&past.mention.reference);
    let version = read.map_or_else(|| checked.version.clone(), |id| Version::Exact(id.into()));
    Reference { version, ..checked.clone() }
}

/// Whether no other secret field has changed. The configuration would put such a field back.
fn explain_live_value(past: &SecretPast, adoptions: &[Arc<Adoption>]) -> bool {
    let (Some(now), Some((generator, position))) = (&past.now, past.generators.first()) else { return true };
    let Some(value) = past.value_with(&generator.results[*position].1) else { return true };
    let is_adopted = |part: &str| {
        let is_bytes = generator.results[*position].0 == "hex";
        is_bytes || adoptions.iter().any(|it| it.result.as_ref().is_none_or(|new| holds(part, new.reveal().trim())))
    };
    telling_parts(Some(&past.mention.reference.target), now).iter().all(|part| holds(value, part) || is_adopted(part))
}

/// The secret's choices, with the adoption first. `adopting` was decided as if the configuration gave the live value.
pub fn with_adoption(case: Case, adoptions: &[Arc<Adoption>], mut adopting: Decision, plain: Decision) -> Decision {
    let Some(following) = adopting.choices.iter_mut().find(|it| matches!(it.repair, Repair::Repoint | Repair::Apply))
    else {
        return plain;
    };
    let version = match &following.remedy {
        _ if following.harmful => return plain,
        Remedy::Repoint(to) => to.clone(),
        Remedy::Nothing if following.repair == Repair::Apply => adoptions[0].from.clone(),
        _ => return plain,
    };
    let names = Vec::from_iter(adoptions.iter().map(|it| case.state.address(it.generator).to_string()));
    let remedy = Remedy::Adopt(adoptions.to_vec(), Some(version));
    *following = Choice { repair: Repair::Adopt, text: giving(&in_a_row(&names)), harmful: false, remedy };
    for choice in plain.choices {
        // Its edit is left out, so that `--edit` does not make it beside the adoption.
        let remedy = if choice.remedy == Remedy::Edit { Remedy::Nothing } else { choice.remedy };
        if adopting.choices.iter().all(|other| other.repair != choice.repair) {
            adopting.choices.push(Choice { remedy, ..choice });
        }
    }
    adopting.rules.extend(plain.rules.into_iter().filter(|id| !adopting.rules.contains(id)).collect::<Vec<_>>());
    Decision { effect: plain.effect, needs_plan: true, ..adopting }
}

pub(super) fn giving(generator: &str) -> String {
    format!("give {generator} the live value")
}
