//! Finding a reference where the configuration hard-codes it: whole, or just the part that matters.

use super::case::Case;
use super::fault::Stale;
use super::store_rules::{Spelling, StoreRules};
use crate::config::{Block, Config, Location, Pin};
use crate::state::{Address, Key};
use crate::stores::{Mention, Reference};

/// A shorter version, such as `1`, is too common a word to be searched for on its own.
const SHORTEST_ID: usize = 32;

/// A place, and the text that stands there.
pub type Occurrence = (Location, String);

/// A reference as a consumer writes it, and the parts in which the stale one and the current one differ.
pub struct WrittenReference<'a> {
    text: String,
    version: Option<&'a str>,
    unique_id: Option<&'a str>,
    spelling: &'static Spelling,
}

impl<'a> WrittenReference<'a> {
    pub fn stale(mention: &'a Mention, stale: &Stale, store: &dyn StoreRules) -> Option<Self> {
        Some(Self::of(mention.shown()?.to_owned(), &mention.reference, stale.current(), stale, store))
    }

    pub fn current(mention: &Mention, stale: &'a Stale, store: &dyn StoreRules) -> Option<Self> {
        let to = stale.current()?;
        let text = stale.respell(&mention.reference, mention.shown()?)?;
        (Some(&*text) != mention.shown()).then(|| Self::of(text, to, Some(&mention.reference), stale, store))
    }

    /// Whether the configuration has this reference without its version by now, so that an apply changes it.
    pub fn is_versionless_in_block(case: Case, mention: &Mention, store: &dyn StoreRules) -> bool {
        let written = mention.shown().zip(mention.reference.version.exact());
        let Some(text) = written.and_then(|(text, version)| store.without_version(text, version)) else { return false };
        let Some(block) = case.block(mention.holder) else { return false };
        // If the instance already holds this text in another attribute, the literal feeds that one, and not the stale
        // one.
        if case.inventory.mentions[case.inventory.held_by(mention.holder)].iter().any(|it| it.shown() == Some(&text)) {
            return false;
        }
        let is_whole = |after: &str| !after.split('"').next().unwrap_or_default().contains(['$', '%']);
        let is_typed = block.texts_after(&text).iter().any(|(_, after)| is_whole(after));
        let spelling = store.spelling();
        let version = spelling.current_version_words.iter().copied().find(|word| text.ends_with(word));
        let written = WrittenReference { text, version, unique_id: None, spelling };
        is_typed || written.appended(case, mention, &block).or_else(|| written.pinned(case, mention, &block)).is_some()
    }

    fn of(text: String, own: &'a Reference, other: Option<&Reference>, stale: &Stale, store: &dyn StoreRules) -> Self {
        let is_shared = |id: &str| match other.and_then(|other| other.unique_id.as_deref()) {
            Some(theirs) => own.target.is_same_unique_id(id, theirs),
            None => stale.is_about_version(),
        };
        Self {
            text,
            spelling: store.spelling(),
            version: own.version.exact().filter(|_| other.is_none_or(|other| other.version != own.version)),
            unique_id: own.unique_id.as_deref().filter(|id| !is_shared(id)),
        }
    }

    /// In the holder's own block, or in what that reaches.
    pub fn in_block(&self, case: Case, mention: &Mention) -> Option<Occurrence> {
        let block = case.block(mention.holder)?;
        self.needles()
            .find_map(|needle| Some((block.hard_codes(needle)?, needle.to_owned())))
            .or_else(|| self.appended(case, mention, &block))
            .or_else(|| self.pinned(case, mention, &block))
    }

    pub fn anywhere(&self, config: &Config) -> Option<Occurrence> {
        self.needles().find_map(|needle| Some((config.typed_in(needle).next()?, needle.to_owned())))
    }

    fn needles(&self) -> impl Iterator<Item = &str> {
        [&*self.text].into_iter().chain(self.version.filter(|id| id.len() >= SHORTEST_ID)).chain(self.unique_id)
    }

    /// As in `"${SECRET.name}/versions/1"`.
    fn appended(&self, case: Case, mention: &Mention, block: &Block) -> Option<Occurrence> {
        let version = self.version?;
        let tail =
            Some(format!("{}{version}", self.spelling.before_version_number?)).filter(|it| self.text.ends_with(it))?;
        let at = block.appends(&tail, |expression| reads_object(case, mention, expression))?;
        Some((at, tail))
    }

    /// As in Cloud Run's `secret_key_ref { secret = …, version = "1" }`.
    fn pinned(&self, case: Case, mention: &Mention, block: &Block) -> Option<Occurrence> {
        let version = self.version?;
        let pins = block.pins(mention.path.rsplit('.').next()?, self.spelling.secret_arguments);
        let object = mention.reference.target.to_string();
        let is_its_own = |pin: &&Pin| {
            pin.subject.rsplit('/').next() == object.rsplit('/').next() || reads_object(case, mention, &pin.subject)
        };
        // If every version in the block is a literal, one of them must belong to this reference.
        let any = pins.iter().filter(|_| pins.iter().all(|pin| pin.value.is_some()));
        let own: Vec<_> = pins.iter().filter(is_its_own).collect();
        let candidates = if own.is_empty() { any.collect() } else { own };
        let pin = candidates.into_iter().find(|pin| pin.value.as_deref() == Some(version))?;
        Some((pin.at.clone(), version.to_owned()))
    }
}

/// Whether the expression is an attribute of an instance that manages or reads the mention's object.
fn reads_object(case: Case, mention: &Mention, expression: &str) -> bool {
    let owners = case.inventory.naming(&mention.reference.target).filter(|other| other.resource_type().is_some());
    owners.filter_map(|owner| owner.holder.instance()).any(|index| {
        let address = Address { module: Vec::new(), ..case.state.address(index) };
        let resource = Address { key: Key::None, ..address.clone() };
        [format!("{address}."), format!("{resource}[each."), format!("{resource}[count.")]
            .iter()
            .any(|start| expression.starts_with(start))
    })
}
