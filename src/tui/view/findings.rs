//! The findings by event, and the story of the selected one.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::layout::{self, WIDE};
use super::page::{self, fold_mark};
use super::summary;
use crate::diagnosis::{Kind, Repair};
use crate::render::{Line, Tone};
use crate::tui::estate::{EstateScene, ListedEvent, ListedFinding};
use crate::tui::keys::Action;
use crate::tui::model::{ListRow, Model, Pane};
use crate::tui::{story, text};
use crate::words::{count, left};

const LONGEST_STACK_NAME: usize = 16;

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, area: Rect) {
    let (model, list) = (canvas.model, &canvas.model.findings);
    let heading = |text: &str| Line::new(Tone::Heading, text);
    let (detail_title, mut detail) = match list.row() {
        ListRow::Finding(listed) => (heading(&estate.finding(listed).address), finding_story(model, estate, listed)),
        ListRow::Event(event) => (heading(&estate.events[event].subject), estate.events[event].story.clone()),
        ListRow::Verdict => (summary::title(model, estate), summary::lines(model, estate)),
    };
    // A held lock stops every write, so it is shown above the other steps.
    let stack = list.finding(estate).map(|listed| &estate.scenes[estate.findings[listed].stack]);
    if let Some(lock) = stack.and_then(|scene| scene.session.loaded.source.lock_warning()) {
        detail.insert(2, Line::labelled("Do first", Tone::Warning, lock));
    }
    let has_verdict = list.row() == ListRow::Verdict;
    if estate.findings.is_empty() && !estate.has_several() {
        return page::detail(canvas, estate, &detail_title, &detail, area);
    }
    // The verdict is long, and matters most just after a write.
    let wanted = if has_verdict && area.width < WIDE { list.condensed(0).len() } else { list.rows.len() };
    let (above, below) = layout::around(canvas, estate, area, wanted, has_verdict);
    let room = usize::from(above.height.saturating_sub(canvas.frame_rows()));
    let drawn = if list.rows.len() <= room { Vec::from_iter(0..list.rows.len()) } else { list.condensed(room) };
    let is_open = |item: usize| drawn.get(item + 1).is_some_and(|&next| matches!(list.rows[next], ListRow::Finding(_)));
    let row = |item: usize, columns| row(model, estate, (list.rows[drawn[item]], is_open(item)), columns);
    let filters = [model.only_stack.map(|stack| &*estate.names[stack]), list.kind.map(Kind::as_str), Some(&list.text)];
    let (note, selected) = (page::filters(filters.into_iter().flatten()), drawn.partition_point(|&it| it < list.at));
    page::list(canvas, (&title(model, estate), &note), drawn.len(), selected, &row, above);
    // Only some rows were drawn. Map them back to their indexes in the whole list, so that a click finds the right one.
    for pane in canvas.drawn.panes.iter_mut().filter(|pane| pane.pane == Pane::List) {
        pane.items.iter_mut().for_each(|item| *item = drawn[*item]);
    }
    page::detail(canvas, estate, &detail_title, &detail, below);
}

fn title(model: &Model, estate: &EstateScene) -> Line {
    let (shown, all) = (model.findings.shown.len(), count(estate.findings.len(), "finding"));
    let line = match model.findings.is_filtered() || model.only_stack.is_some() {
        false => Line::new(Tone::Heading, all).with(Tone::Muted, format!(" · {}", count(estate.events.len(), "event"))),
        true => Line::new(Tone::Heading, format!("{shown} of {all}")),
    };
    match model.staging.ticked(estate) {
        0 => line,
        ticked => line.with(Tone::Good, format!(" · {ticked} to write")),
    }
}

fn row(model: &Model, estate: &EstateScene, (row, is_open): (ListRow, bool), columns: usize) -> Line {
    match row {
        ListRow::Verdict => {
            let notes = summary::notes(model, estate).len();
            let notes = if notes == 0 { String::new() } else { count(notes, "note") };
            text::spread(&Line::new(Tone::Heading, "• Summary"), &Line::new(Tone::Warning, notes), columns)
        }
        ListRow::Event(event) => event_row(model, estate, &estate.events[event], is_open, columns),
        ListRow::Finding(listed) => finding_row(model, estate, listed, columns),
    }
}

fn event_row(model: &Model, estate: &EstateScene, event: &ListedEvent, is_open: bool, columns: usize) -> Line {
    let (mut right, mut summary) = (Line::default(), event.summary.clone());
    if let Some(time) = event.until.map(|until| left(until, estate.at)) {
        summary = summary.replace(&format!("; {time}"), "");
        right = right.with(Tone::Warning, format!("{time}  "));
    }
    let is_ticked = |&listed: &usize| {
        let choice = model.staging.choice(estate.findings[listed]).map(|it| &estate.finding(listed).choices[it]);
        choice.is_some_and(|choice| estate.scenes[estate.findings[listed].stack].is_written(choice))
    };
    if let ticked @ 1.. = event.findings.clone().filter(|_| !is_open).filter(is_ticked).count() {
        right = right.with(Tone::Good, format!("[x] {ticked}  "));
    }
    if event.stacks > 1 {
        right = right.with(Tone::Muted, format!("{}  ", count(event.stacks, "stack")));
    }
    let right = match event.awaits_only_applies {
        true => right.with(Tone::Muted, "next apply"),
        false => right.with(Tone::Kind(event.kind), event.kind.as_str()),
    };
    let name = fold_mark(is_open).with(Tone::Heading, &event.subject);
    let room = columns.saturating_sub(text::width(&name) + text::width(&right) + 4);
    let summary = if room > 8 { format!("  {}", text::without_end(&summary, room)) } else { String::new() };
    text::spread(&name.with(Tone::Plain, summary), &right, columns)
}

fn finding_row(model: &Model, estate: &EstateScene, listed: usize, columns: usize) -> Line {
    let place @ ListedFinding { stack, index, .. } = estate.findings[listed];
    let (scene, finding, staged) = (&estate.scenes[stack], estate.finding(listed), model.staging.choice(place));
    let choice = &finding.choices[staged.unwrap_or(0)];
    let is_held = staged.is_none() && model.held_back(estate, listed).is_some();
    let name = choice.repair.as_str();
    let (mark, tone, repair) = match staged {
        _ if choice.remedy.is_work() && !scene.is_written(choice) => ("   ", Tone::Warning, format!("you run: {name}")),
        Some(_) if choice.harmful => ("[!]", Tone::Danger, format!("HARMFUL {name}")),
        Some(_) => ("[x]", Tone::Good, name.to_owned()),
        None if is_held => ("[-]", Tone::Warning, format!("{name}, held back")),
        None if choice.remedy.is_work() => ("[ ]", Tone::Plain, name.to_owned()),
        None if choice.repair == Repair::EditConfig => ("   ", Tone::Warning, name.to_owned()),
        None if choice.repair == Repair::Apply => ("   ", Tone::Muted, "next apply".to_owned()),
        None if choice.repair == Repair::None && finding.kind == Kind::Recoverable => {
            ("   ", Tone::Muted, "after recovery".to_owned())
        }
        None if choice.repair == Repair::None => ("   ", Tone::Muted, "no repair yet".to_owned()),
        None => ("   ", Tone::Warning, format!("{name}, blocked")),
    };
    let (word, bracket) = match (scene.partners(index).next(), scene.partners(index).next_back()) {
        (Some(first), _) if first == index => ("together: ", " ╮"),
        (_, Some(last)) if last == index => ("", " ╯"),
        (Some(_), _) => ("", " │"),
        _ => ("", ""),
    };
    let right = Line::new(Tone::Muted, word).with(tone, repair).with(Tone::Muted, bracket);
    let mut left = Line::new(tone, format!("  {mark} "));
    if estate.has_several() && model.only_stack.is_none() {
        let width = estate.names.iter().map(String::len).max().unwrap_or(0).min(LONGEST_STACK_NAME);
        left = left
            .joined(&text::padded(text::shortened(&Line::new(Tone::Muted, &estate.names[stack]), width), width + 2));
    }
    let room = columns.saturating_sub(text::width(&left));
    left.joined(&text::spread(&Line::plain(&finding.address), &right, room))
}

fn finding_story(model: &Model, estate: &EstateScene, listed: usize) -> Vec<Line> {
    let (finding, staged) = (estate.finding(listed), model.staging.choice(estate.findings[listed]));
    let mut asides =
        Vec::from_iter(model.held_back(estate, listed).map(|it| Line::labelled("Held back", Tone::Warning, it)));
    if let others @ 1.. = finding.choices.len() - 1 {
        let text = format!(" lists {}", count(others, "other repair"));
        asides.push(Line::labelled("Or", Tone::Command, model.key(Action::Choose)).with(Tone::Muted, text));
    }
    story::of_finding(finding, staged, asides)
}
