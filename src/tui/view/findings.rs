//! The findings by cause, and the detail of the selected one.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Items, WIDE, list_and_detail};
use crate::diagnosis::{Finding, Kind, Repair};
use crate::render::{Line, Tone, finding};
use crate::stores::Role;
use crate::tui::keys::Action;
use crate::tui::model::{ListRow, Model, Pane};
use crate::tui::scene::{ListedEvent, Scene, recover_commands};
use crate::tui::text::{self};
use crate::words::{count, left};

/// Beyond these, the attributes are for the resources page and the review.
const MOST_ATTRIBUTES: usize = 20;

pub fn draw(canvas: &mut Canvas, scene: &Scene, area: Rect) {
    let (model, list) = (canvas.model, &canvas.model.findings);
    let mut detail = area;
    if !scene.findings().is_empty() {
        // The verdict is long, and matters most just after a write.
        let wanted =
            if list.row() == ListRow::Verdict && area.width < WIDE { scene.events.len() + 1 } else { list.rows.len() };
        let mut above;
        (above, detail) = list_and_detail(area, wanted);
        canvas.rule(&mut above, &title(model, scene));
        let room = usize::from(above.height);
        let drawn = if list.rows.len() <= room { Vec::from_iter(0..list.rows.len()) } else { list.condensed(room) };
        let is_open =
            |item: usize| drawn.get(item + 1).is_some_and(|&next| matches!(list.rows[next], ListRow::Finding(_)));
        let rows = |item: usize, columns| vec![row(model, scene, (list.rows[drawn[item]], is_open(item)), columns)];
        let selected = drawn.iter().position(|&index| index == list.at);
        canvas.pane(above, Pane::List, Items { count: drawn.len(), selected, rows: &rows });
        // A click must find the row in the whole list.
        for pane in canvas.drawn.panes.iter_mut().filter(|pane| pane.pane == Pane::List) {
            pane.items.iter_mut().for_each(|item| *item = drawn[*item]);
        }
    }
    let (title, lines) = match list.row() {
        ListRow::Finding(index) => (&*scene.findings()[index].address, finding_detail(model, scene, index)),
        ListRow::Event(index) => (&*scene.events[index].subject, scene.events[index].cures.clone()),
        ListRow::Verdict => ("Summary", verdict(model, scene)),
    };
    canvas.rule(&mut detail, &Line::new(Tone::Heading, title));
    canvas.text(detail, Pane::Detail, &lines);
}

fn title(model: &Model, scene: &Scene) -> Line {
    let (list, all) = (&model.findings, count(scene.findings().len(), "finding"));
    let line = match list.is_filtered() {
        false => Line::new(Tone::Heading, all).with(Tone::Muted, format!(" · {}", count(scene.events.len(), "cause"))),
        true => {
            let filters = [list.kind.map(|kind| kind.as_str().to_owned()), Some(list.text.clone())];
            let filters: Vec<_> = filters.into_iter().flatten().filter(|filter| !filter.is_empty()).collect();
            Line::new(Tone::Heading, format!("{} of {all}", list.shown.len()))
                .with(Tone::Warning, format!(" · only {}", filters.join(", ")))
        }
    };
    match scene.ticked(&model.staging) {
        0 => line,
        ticked => line.with(Tone::Good, format!(" · {ticked} to write")),
    }
}

fn row(model: &Model, scene: &Scene, (row, is_open): (ListRow, bool), columns: usize) -> Line {
    match row {
        ListRow::Verdict => {
            let notes = if scene.notes.is_empty() { String::new() } else { count(scene.notes.len(), "note") };
            let left = Line::new(Tone::Heading, "• Summary");
            text::spread(&left, &Line::new(Tone::Warning, notes), columns)
        }
        ListRow::Event(event) => event_row(model, scene, &scene.events[event], is_open, columns),
        ListRow::Finding(index) => finding_row(model, scene, index, columns),
    }
}

fn event_row(model: &Model, scene: &Scene, event: &ListedEvent, is_open: bool, columns: usize) -> Line {
    let (mut right, mut summary) = (Line::default(), event.summary.clone());
    if let Some(time) = event.until.map(|until| left(until, scene.at)) {
        summary = summary.replace(&format!("; {time}"), "");
        right = right.with(Tone::Warning, format!("{time}  "));
    }
    let staged = event.findings.iter().filter_map(|&it| scene.findings()[it].choices.get(model.staging.choice(it)?));
    if let ticked @ 1.. = staged.filter(|choice| !is_open && scene.is_written(choice)).count() {
        right = right.with(Tone::Good, format!("[x] {ticked}  "));
    }
    let right = match event.findings.iter().all(|&it| scene.findings()[it].recommended().repair == Repair::Apply) {
        true => right.with(Tone::Muted, "next apply"),
        false => right.with(Tone::Kind(event.kind), event.kind.as_str()),
    };
    let name = Line::new(Tone::Muted, if is_open { "▾ " } else { "▸ " }).with(Tone::Heading, &event.subject);
    let room = columns.saturating_sub(text::width(&name) + text::width(&right) + 4);
    let summary = if room > 8 { format!("  {}", text::without_end(&summary, room)) } else { String::new() };
    text::spread(&name.with(Tone::Plain, summary), &right, columns)
}

fn finding_row(model: &Model, scene: &Scene, index: usize, columns: usize) -> Line {
    let (finding, staged) = (&scene.findings()[index], model.staging.choice(index));
    let choice = &finding.choices[staged.unwrap_or(0)];
    let is_held = staged.is_none() && scene.held_back(index, &model.staging).is_some();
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
    text::spread(&Line::new(tone, format!("  {mark} ")).with(Tone::Plain, &finding.address), &right, columns)
}

/// One of a finding's repairs in words. The staged one, or else the recommended one, has the dot.
pub fn choice_line(finding: &Finding, index: usize, staged: Option<usize>) -> Line {
    let choice = &finding.choices[index];
    if choice.repair == Repair::None {
        return Line::labelled("Do first", Tone::Warning, &choice.text);
    }
    let (dot, tone) = if index == staged.unwrap_or(0) { ("●", Tone::Good) } else { ("○", Tone::Muted) };
    let line =
        Line::new(if choice.harmful { Tone::Danger } else { tone }, format!("{dot} {:<8}  ", choice.repair.as_str()));
    let line = if choice.harmful { line.with(Tone::Danger, "HARMFUL: ") } else { line };
    let is_recommended = index == 0 && finding.choices.len() > 1;
    line.with(Tone::Plain, &choice.text).with(Tone::Muted, if is_recommended { " (recommended)" } else { "" })
}

fn finding_detail(model: &Model, scene: &Scene, index: usize) -> Vec<Line> {
    let (finding, staged) = (&scene.findings()[index], model.staging.choice(index));
    let mut lines: Vec<_> = (0..finding.choices.len()).map(|choice| choice_line(finding, choice, staged)).collect();
    lines.extend(recover_commands(finding, staged).iter().map(|command| to_run(model, command)));
    lines.extend(
        scene.held_back(index, &model.staging).map(|reason| Line::labelled("Held back", Tone::Warning, reason)),
    );
    lines.extend(finding.edits.iter().flat_map(finding::edit));
    lines.extend(finding::facts(finding).into_iter().map(|(label, tone, text)| Line::labelled(label, tone, text)));
    // A producer's other attributes repeat its id.
    let shown = if finding.role == Role::Producer { 1 } else { MOST_ATTRIBUTES };
    lines.extend((finding.attributes.len() + finding.copies.len() > 0).then(Line::default));
    lines.extend(finding.attributes.iter().take(shown).flat_map(finding::attribute));
    lines.extend(finding::copies(finding).take(MOST_ATTRIBUTES));
    lines
}

fn to_run(model: &Model, command: &str) -> Line {
    Line::labelled("Run", Tone::Command, command).with(Tone::Muted, format!("  ({} copies)", model.key(Action::Copy)))
}

fn verdict(model: &Model, scene: &Scene) -> Vec<Line> {
    let mut lines = model.written.clone();
    lines.extend((!lines.is_empty()).then(Line::default));
    if scene.findings().is_empty() && scene.awaits_check() && lines.is_empty() {
        lines.push(Line::new(
            Tone::Warning,
            "A deleted vault or a rotated secret often shows only once the cloud is asked.",
        ));
        lines.extend([Line::plain("The check reads metadata, and changes nothing."), Line::default()]);
    }
    lines.push(Line::plain(&scene.verdict.text));
    lines.extend(model.next_commands(scene).map(|command| to_run(model, command)));
    lines.extend(scene.verdict.by_hand.first().map(|step| Line::labelled("Do", Tone::Plain, step)));
    lines.extend(scene.apply.iter().cloned());
    lines.extend(scene.notes.iter().map(|note| Line::labelled("Note", Tone::Plain, note)));
    lines
}
