//! The `resources` array, read on every core.
//!
//! Each thread starts at a guess of where a resource begins. Its work is used only if the thread
//! before it arrives at exactly that byte, so a wrong guess costs time and nothing else.

use std::sync::Arc;

use memchr::memmem;
use rayon::prelude::*;

use super::address::{is_identifier, parse_module};
use super::cursor::{Cursor, SyntaxError, SyntaxResult};
use super::{DEPTH_LIMIT, IdSummary, Instance, Key, Mode, Node, PackedSpan, Resource, Span};

const SHARE: usize = 512 << 10;
/// How many shares are read at a time, so that a large state's listing is never in memory twice.
const WAVE: usize = 48;
/// How many resources before one are looked through for a type that it can share.
const NEARBY: usize = 8;

#[derive(Default)]
pub struct Listing {
    pub resources: Vec<Resource>,
    pub instances: Vec<Instance>,
    /// The offsets of entries that are no resource or instance.
    pub odd: Vec<usize>,
    /// The `module` of the last resource, which the next one often shares.
    last_module: Span,
}

struct Share {
    listing: Listing,
    end: usize,
    closed: bool,
}

pub fn read(text: &str, cursor: &mut Cursor) -> SyntaxResult<Listing> {
    let mut listing = Listing::default();
    cursor.require(b'[')?;
    if cursor.eat(b']')? {
        return Ok(listing);
    }
    let first = cursor.at;
    let mut guesses = &guess_starts(text, first)[..];
    loop {
        guesses = &guesses[guesses.partition_point(|&start| start <= cursor.at)..];
        let bounds: Vec<_> =
            [cursor.at].into_iter().chain(guesses.iter().copied()).chain([text.len()]).take(WAVE + 1).collect();
        let shares: Vec<_> = bounds
            .par_windows(2)
            .with_max_len(1)
            .map(|bounds| (bounds[0], read_share(text, bounds[0], bounds[1])))
            .collect();
        for (start, share) in shares {
            if start != cursor.at {
                continue;
            }
            let share = share?;
            listing.append(share.listing);
            cursor.at = share.end;
            if share.closed {
                return Ok(listing);
            }
        }
        listing.reserve_for((text.len() - cursor.at) as f64 / (cursor.at - first) as f64);
    }
}

impl Listing {
    fn append(&mut self, other: Self) {
        let offset = self.resources.len();
        let moved = |instance: Instance| Instance { resource: instance.resource + offset, ..instance };
        self.instances.extend(other.instances.into_iter().map(moved));
        self.resources.extend(other.resources);
        self.odd.extend(other.odd);
    }

    fn shared_type(&self, type_name: Box<str>) -> Arc<str> {
        let same = self.resources.iter().rev().take(NEARBY).find(|it| *it.type_name == *type_name);
        same.map_or_else(|| type_name.into(), |it| it.type_name.clone())
    }

    /// Makes room for so many times as much again, as growing step by step would leave each step's memory behind.
    fn reserve_for(&mut self, times: f64) {
        const SLACK: f64 = 1.1;
        let _ = self.resources.try_reserve((self.resources.len() as f64 * times * SLACK) as usize);
        let _ = self.instances.try_reserve((self.instances.len() as f64 * times * SLACK) as usize);
    }
}

fn guess_starts(text: &str, first: usize) -> Vec<usize> {
    let bytes = text.as_bytes();
    let length = bytes.len() - first;
    let shares = (length / SHARE).max(1);
    let guess = |share: usize| {
        let from = first + length / shares * share;
        let share = &bytes[from..from + length / shares];
        Some(from + memchr::memrchr(b'{', &share[..memmem::find(share, b"\"mode\":")?])?)
    };
    (1..shares).filter_map(guess).collect()
}

fn read_share(text: &str, start: usize, limit: usize) -> SyntaxResult<Share> {
    let mut cursor = Cursor::new(text, start);
    let mut listing = Listing::default();
    // This fits most shares. To grow step by step would touch memory of each size on the way.
    listing.instances.reserve((limit - start).min(SHARE) / 1536);
    listing.resources.reserve((limit - start).min(SHARE) / 4096);
    loop {
        read_resource(text, &mut cursor, &mut listing)?;
        let closed = !cursor.eat(b',')?;
        if closed {
            cursor.require(b']')?;
        } else {
            cursor.peek()?;
        }
        if closed || cursor.at >= limit {
            return Ok(Share { listing, end: cursor.at, closed });
        }
    }
}

fn read_resource(text: &str, cursor: &mut Cursor, listing: &mut Listing) -> SyntaxResult<()> {
    if cursor.peek()? != b'{' {
        listing.odd.push(cursor.skip()?.start);
        return Ok(());
    }
    let first_instance = listing.instances.len();
    let [mut module, mut mode, mut type_name, mut name, mut provider, mut instances_span] = [const { 0..0 }; 6];
    let mut unknown_list = None;
    let span = cursor.members(|key, cursor| {
        match &*key {
            "instances" if cursor.peek()? == b'[' => {
                // Of two such lists, Terraform reads the last.
                listing.instances.truncate(first_instance);
                instances_span = cursor.elements(|cursor| read_instance(text, cursor, listing))?;
            }
            "module" => module = cursor.skip()?,
            "mode" => mode = cursor.skip()?,
            "type" => type_name = cursor.skip()?,
            "name" => name = cursor.skip()?,
            "provider" => provider = cursor.skip()?,
            _ if cursor.peek()? == b'[' => unknown_list = Some(cursor.skip()?.start),
            _ => _ = cursor.skip()?,
        }
        Ok(())
    })?;
    if let Some(at) = unknown_list.filter(|_| instances_span.is_empty()) {
        return Err(SyntaxError::UnknownKey(at));
    }
    let identifier =
        |span: Span| Node::parse(text, span).as_str().filter(|name| is_identifier(name)).map(Box::<str>::from);
    let start = span.start;
    let earlier = listing.resources.last();
    let resource = || {
        Some(Resource {
            module: match earlier.filter(|_| text[listing.last_module.clone()] == text[module.clone()]) {
                Some(earlier) => earlier.module.clone(),
                None => parse_module(Node::parse(text, module.clone()).as_str().unwrap_or_default())?.into(),
            },
            mode: match Node::parse(text, mode).as_str()? {
                "managed" => Mode::Managed,
                "data" => Mode::Data,
                _ => return None,
            },
            type_name: listing.shared_type(identifier(type_name)?),
            name: identifier(name)?,
            provider_text: earlier
                .filter(|it| text[it.provider.get()] == text[provider.clone()])
                .map_or(PackedSpan::of(provider.clone()), |it| it.provider_text),
            provider: PackedSpan::of(provider),
            span: PackedSpan::of(span),
            instances_span: PackedSpan::of(instances_span),
        })
    };
    match resource() {
        Some(resource) => {
            listing.resources.push(resource);
            listing.last_module = module;
        }
        None => {
            listing.instances.truncate(first_instance);
            listing.odd.push(start);
        }
    }
    Ok(())
}

fn read_instance(text: &str, cursor: &mut Cursor, listing: &mut Listing) -> SyntaxResult<()> {
    if cursor.peek()? != b'{' {
        listing.odd.push(cursor.skip()?.start);
        return Ok(());
    }
    let (mut key, mut deposed, mut tainted, mut unknown_object) = (Some(Key::None), None, false, None);
    let [mut attributes, mut id, mut sensitive_paths, mut dependencies] = [const { 0..0 }; 4];
    let span = cursor.members(|name, cursor| {
        if matches!(&*name, "attributes" | "attributes_flat") && cursor.peek()? == b'{' {
            (attributes, id) = read_attributes(*cursor)?;
            cursor.at = attributes.end;
            return Ok(());
        }
        let span = cursor.skip()?;
        let value = || Node::parse(text, span.clone());
        match &*name {
            "index_key" => key = read_key(&value()),
            "deposed" => deposed = value().as_str().filter(|id| !id.is_empty()).map(Box::from),
            "status" => tainted = value().as_str() == Some("tainted"),
            "sensitive_attributes" if sensitive_paths.is_empty() => sensitive_paths = span,
            "dependencies" | "depends_on" if dependencies.is_empty() => dependencies = span,
            "identity" => {}
            _ if text[span.start..].starts_with('{') => unknown_object = Some(span.start),
            _ => {}
        }
        Ok(())
    })?;
    if let Some(at) = unknown_object.filter(|_| attributes.is_empty()) {
        return Err(SyntaxError::UnknownKey(at));
    }
    let resource = listing.resources.len();
    match key {
        Some(key) => listing.instances.push(Instance {
            resource,
            key,
            deposed,
            tainted,
            span: PackedSpan::of(span),
            attributes: PackedSpan::of(attributes),
            sensitive_paths: PackedSpan::of(sensitive_paths),
            dependencies: PackedSpan::of(dependencies),
            id: IdSummary::of(&text[id]),
        }),
        None => listing.odd.push(span.start),
    }
    Ok(())
}

/// The spans of the attributes and of the `id` among them.
#[inline(never)]
fn read_attributes(mut cursor: Cursor) -> SyntaxResult<(Span, Span)> {
    let mut id = 0..0;
    let attributes = cursor.members(|name, cursor| {
        let value = cursor.skip_within(DEPTH_LIMIT - 1)?;
        if name == "id" {
            id = value;
        }
        Ok(())
    })?;
    Ok((attributes, id))
}

fn read_key(value: &Node) -> Option<Key> {
    match value.as_str() {
        Some(text) => Some(Key::Text(text.into())),
        None if value.is_null() => Some(Key::None),
        None => value.reveal().parse().ok().map(Key::Number),
    }
}
