//! The verdict and its steps, for all stacks or for the chosen one.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::render::verdict::HOW_TO_ALLOW;
use crate::render::{Line, Tone};
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::{Model, Pane};
use crate::tui::scene::Scene;
use crate::tui::story::{labelled, to_run};
use crate::words::{count, sentence};

/// The summary shows this much of the plans. The rest is on the plan's page, and in each stack's detail.
const MOST_OF_PLANS: usize = 200;

pub fn title(model: &Model, estate: &EstateScene) -> Line {
    let name = model.only_stack.map(|stack| format!(" · {}", estate.names[stack])).unwrap_or_default();
    Line::new(Tone::Heading, "Summary").with(Tone::Muted, name)
}

pub fn notes<'e>(model: &Model, estate: &'e EstateScene) -> &'e [String] {
    model.only_stack.and_then(|stack| estate.scenes.get(stack)).map_or(&estate.notes, |scene| &scene.notes)
}

/// Draws the summary in a pane of its own, while the detail shows something else.
pub fn pane(canvas: &mut Canvas, estate: &EstateScene, area: Rect) {
    let model = canvas.model;
    let number = Some(notes(model, estate).len()).filter(|number| *number > 0);
    let note = Line::new(Tone::Warning, number.map(|number| count(number, "note")).unwrap_or_default());
    let inside = canvas.frame(area, &title(model, estate), &note, false);
    canvas.text(inside, Pane::Verdict, &lines(model, estate));
}

pub fn lines(model: &Model, estate: &EstateScene) -> Vec<Line> {
    if let Some(problem) = model.only_stack.and_then(|stack| estate.problem_of(stack)) {
        let reload = format!("Then {} reads it again.", model.key(Action::Reload));
        let what = labelled("Not read", problem.what.lines().map(|line| Line::new(Tone::Danger, line)));
        return what
            .chain([Line::labelled("What to do", Tone::Plain, format!("{} {reload}", sentence(&problem.next)))])
            .collect();
    }
    let mut lines = Vec::from_iter(model.written.iter().take_while(|_| model.only_stack.is_none()).cloned());
    // With several stacks, the backups would push the verdict out of view.
    let backups = if estate.has_several() { std::mem::take(&mut lines) } else { Vec::new() };
    lines.extend(backups.first().cloned());
    lines.extend((!lines.is_empty()).then(Line::default));
    if estate.findings.is_empty() && estate.any(Scene::awaits_check) && lines.is_empty() {
        let often = "A deleted vault or a rotated secret often shows only once the cloud is asked.";
        lines.extend([Line::new(Tone::Warning, often), Line::plain("The check reads metadata, and changes nothing.")]);
        lines.push(Line::default());
    }
    let verdict = model.verdict(estate);
    // The verdict on several stacks is a paragraph, which a table says better.
    let has_table = model.only_stack.is_none() && !estate.prospects.is_empty();
    lines.extend(if has_table { estate.prospects.clone() } else { vec![Line::plain(&verdict.text)] });
    let commands = Vec::from_iter(model.next_commands(estate));
    let numbered = |(number, command): (usize, &&str)| Line::labelled(&format!("Run {number}"), Tone::Command, command);
    lines.extend(if let [only] = commands[..] {
        vec![to_run(only)]
    } else {
        (1..).zip(&commands).map(numbered).collect()
    });
    let allowing = format!("If you mean it, allow it on the page of the plan: {}.", model.key(Action::Fourth));
    let by_hand = verdict.by_hand.first().map(|step| step.replace(HOW_TO_ALLOW, &allowing));
    lines.extend(by_hand.map(|step| Line::labelled("Do", Tone::Plain, step)));
    lines.extend((backups.len() > 1).then(Line::default));
    lines.extend(backups.into_iter().skip(1));
    let of_plan = |(stack, scene): (usize, &Scene)| {
        let is_named = estate.has_several() && model.only_stack.is_none() && !scene.apply.is_empty();
        let heading =
            is_named.then(|| [Line::default(), Line::new(Tone::Command, format!("In {}", estate.names[stack]))]);
        let gap = (!is_named && !scene.apply.is_empty()).then(Line::default);
        heading
            .into_iter()
            .flatten()
            .chain(gap)
            .chain(scene.apply.iter().take(MOST_OF_PLANS).cloned())
            .collect::<Vec<_>>()
    };
    lines.extend(model.shown_scenes(estate).flat_map(of_plan).take(MOST_OF_PLANS));
    lines.extend(notes(model, estate).iter().map(|note| Line::labelled("Note", Tone::Plain, note)));
    lines
}
