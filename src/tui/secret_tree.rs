//! The page of a secret or a vault: its versions in time, and every reference and copy in all stacks.

use super::estate::EstateScene;
use super::story::{labelled, to_run};
use super::text;
use super::tree::{Topic, Tree};
use crate::diagnosis::{Timeline, TimelineHolder, TimelineVersion};
use crate::render::references::{self, Use};
use crate::render::{Line, Tone, timeline};
use crate::stores::{Reference, Role, Target, Version};
use crate::words::{count, date};
use crate::workflow::Say;

/// A row shows this much of a version's id. The detail shows the whole id.
const LONGEST_ID: usize = 13;
const MOST_HOLDERS: usize = 50;

/// It may ask the store once more, for the dates of the versions.
pub fn of(estate: &EstateScene, target: &Target, say: Say) -> Tree {
    let wanted = vec![Some(Reference::new(target.clone(), Version::Whole)); estate.scenes.len()];
    let report = estate.survey.report();
    let by_object = references::uses(&report, Some(&wanted));
    let all = || by_object.values().flatten();
    let stale = all().filter(|it| matches!(it.status.0, Tone::Kind(_))).count();
    let copies = all().filter(|it| it.is_copy()).count();
    let mut title = Line::new(Tone::Heading, target.short_name());
    let numbers = [
        (all().count() - copies, "by reference", Tone::Plain),
        (copies, "by value", Tone::Plain),
        (stale, "stale", Tone::Warning),
    ];
    for (number, words, tone) in numbers.into_iter().filter(|(number, ..)| *number > 0) {
        title = title.with(Tone::Muted, " · ").with(tone, format!("{number} {words}"));
    }
    let mut tree = Tree { title, ..Tree::default() };
    for timeline in estate.survey.timelines(&wanted, say) {
        add_versions(&mut tree, estate, &timeline);
    }
    for (object, uses) in &by_object {
        let about = |text: &str| {
            Topic::Group(vec![Line::plain(text), Line::new(Tone::Muted, object.as_deref().unwrap_or_default())])
        };
        let mut group = |label: String, text: &str, uses: &mut dyn Iterator<Item = &Use>, names_stacks: bool| {
            tree.add(0, Line::new(Tone::Heading, label), Line::default(), about(text));
            uses.for_each(|it| add_use(&mut tree, estate, it, names_stacks && estate.has_several()));
        };
        if by_object.len() > 1 {
            let name = uses.iter().find_map(|it| Some(it.mention?.reference.target.short_name()));
            let name = name.or(object.clone()).unwrap_or_default();
            group(name, "All that manages this, refers to it, or holds its value.", &mut uses.iter(), true);
            continue;
        }
        let is_producer = |it: &&Use| it.role == Role::Producer && !it.is_copy();
        group("Managed by".to_owned(), "The resources that make it.", &mut uses.iter().filter(is_producer), true);
        let mut users = Vec::from_iter(uses.iter().filter(|it| !is_producer(it)));
        users.sort_by_key(|it| it.state);
        for own in users.chunk_by(|one, next| one.state == next.state) {
            let label = if estate.has_several() {
                format!("Used in {}", estate.names[own[0].state])
            } else {
                "Used by".to_owned()
            };
            group(label, "A reference names it. A copy holds its value.", &mut own.iter().copied(), false);
        }
    }
    tree
}

fn add_use(tree: &mut Tree, estate: &EstateScene, row: &Use, names_stack: bool) {
    let (stack, (tone, word, reason)) = (row.state, &row.status);
    let address = row.holder.label(estate.scenes[stack].session.state());
    let name = if names_stack { format!("{}  ", estate.names[stack]) } else { String::new() };
    let how = match (row.is_copy(), row.role) {
        (true, _) => "copy",
        (_, Role::Producer) => "makes it",
        (_, Role::Reader) => "reads it",
        _ => "reference",
    };
    let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
    let held = match row.mention {
        Some(mention) => mention.shown().unwrap_or("a reference, in a value that is hidden"),
        None => "the secret's value, or a part of it",
    };
    let lines = vec![
        Line::labelled("Status", *tone, word).with(Tone::Plain, reason),
        Line::labelled("Attribute", Tone::Plain, &row.path),
        Line::labelled("Holds", Tone::Plain, held),
    ];
    let label = Line::new(Tone::Muted, name).with(Tone::Plain, address);
    let note = Line::new(Tone::Muted, format!("{how}  ")).with(*tone, format!("{word:>9}"));
    tree.add_with_aside(1, (label, row.path.clone()), note, Topic::Use { stack, holder: row.holder, lines });
}

fn add_versions(tree: &mut Tree, estate: &EstateScene, timeline: &Timeline) {
    let mut about = vec![Line::plain("The versions that the store lists, newest first. tfmend has read no value.")];
    about.extend(timeline::gap(timeline).map(|gap| Line::new(Tone::Warning, gap)));
    let strays = holders(estate, &timeline.strays);
    about.extend((!strays.is_empty()).then(|| Line::new(Tone::Warning, "These name a version that is not listed:")));
    about.extend(strays);
    let note = Line::new(Tone::Warning, if timeline.gap.is_some() { "some may be missing  " } else { "" });
    tree.add(0, Line::new(Tone::Heading, "Versions"), note, Topic::Group(about));
    for row in timeline.versions.iter().rev() {
        let created = row.version.created.map_or("date not known".to_owned(), date);
        let (tone, word) = timeline::standing(row);
        let named = [&row.holders[..], if row.is_current { &timeline.followers } else { &[] }].concat();
        let held = if named.is_empty() { String::new() } else { format!("{}  ", count(named.len(), "reference")) };
        let label =
            Line::plain(format!("{created:<20}  ")).with(Tone::Muted, text::without_end(&row.version.id, LONGEST_ID));
        tree.add(1, label, Line::new(Tone::Muted, held).with(tone, format!("{word:>9}")), version(estate, row, &named));
    }
}

fn version(estate: &EstateScene, row: &TimelineVersion, named: &[TimelineHolder]) -> Topic {
    let (tone, word) = timeline::standing(row);
    let mut lines = vec![Line::labelled("Status", tone, word), Line::labelled("Version", Tone::Plain, &row.version.id)];
    lines.extend(labelled("Labels", row.labels.iter().map(Line::plain)));
    lines.extend(
        row.version.until.map(|until| Line::labelled("Destroyed", Tone::Warning, format!("on {}", date(until)))),
    );
    lines.extend(labelled("Named by", holders(estate, named)));
    let commands = row.restoration.as_ref().map(timeline::commands).unwrap_or_default();
    if let Some(restoration) = &row.restoration {
        lines.extend([Line::default(), Line::new(Tone::Heading, "To make its value current again")]);
        lines.extend(labelled("Warning", timeline::cautions(restoration).map(|it| Line::new(Tone::Warning, it))));
        lines.extend(commands.iter().map(|command| to_run(command)));
    }
    Topic::Version { lines, commands }
}

fn holders(estate: &EstateScene, holders: &[TimelineHolder]) -> Vec<Line> {
    let line = |holder: &TimelineHolder| {
        let loaded = &estate.scenes[holder.state].session.loaded;
        let name = if estate.has_several() { format!("{}  ", estate.names[holder.state]) } else { String::new() };
        Line::new(Tone::Muted, name)
            .with(Tone::Plain, loaded.inventory.mentions[holder.mention].holder.label(&loaded.state))
    };
    let mut lines = Vec::from_iter(holders.iter().take(MOST_HOLDERS).map(line));
    lines.dedup();
    let more = holders.len().checked_sub(MOST_HOLDERS).filter(|more| *more > 0);
    lines.extend(more.map(|more| Line::new(Tone::Muted, format!("and {more} more"))));
    lines
}
