//! The page of a plan and that of a secret: a tree, and the detail of its selected row.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::page::{self, ListPage, fold_mark};
use crate::render::apply::{PlannedChange, RulingGroup};
use crate::render::{Line, Tone};
use crate::stores::Target;
use crate::tui::cure::Cure;
use crate::tui::estate::EstateScene;
use crate::tui::keys::Action;
use crate::tui::model::{Model, Page};
use crate::tui::tree::{Branch, Topic, TreeView};
use crate::tui::{plan_tree, story, text};

const LEAST_ASIDE: usize = 6;

pub fn draw(canvas: &mut Canvas, estate: &EstateScene, view: &TreeView, area: Rect) {
    let model = canvas.model;
    let (detail_title, detail) = match view.selected() {
        Some(branch) => detail(model, estate, branch),
        None => (Line::default(), nothing(model, estate, view)),
    };
    let filters = model.only_stack.filter(|_| model.page == Page::Plan).map(|stack| &*estate.names[stack]);
    let page = ListPage {
        title: view.tree.title.clone(),
        note: page::filters(filters.into_iter().chain([&*view.text])),
        count: view.rows.len(),
        selected: view.at,
        row: &|item, columns| row(model, estate, view, view.rows[item], columns),
        detail_title,
        detail,
    };
    page::draw(canvas, estate, page, area);
}

fn nothing(model: &Model, estate: &EstateScene, view: &TreeView) -> Vec<Line> {
    let mut shown = model.shown_scenes(estate);
    let lapse = shown.clone().find_map(|(_, scene)| scene.session.evidence.plan_lapse);
    let text = match (model.page, lapse) {
        _ if !view.text.is_empty() => "Nothing here has this text.".to_owned(),
        (Page::Secret, _) => "Nothing in these states refers to it, or holds its value.".to_owned(),
        _ if shown.any(|(_, scene)| scene.session.evidence.planned.is_some()) => "The plan changes nothing.".to_owned(),
        (_, Some(lapse)) => format!("The plan no longer counts, because {}.", lapse.why()),
        (_, None) => "No plan has run yet. Here, each of its changes gets a ruling.".to_owned(),
    };
    vec![Line::plain(text)]
}

fn row(model: &Model, estate: &EstateScene, view: &TreeView, index: usize, columns: usize) -> Line {
    let branch = &view.tree.branches[index];
    if branch.is_group() {
        let size = view.sizes.get(&index).copied().unwrap_or(0);
        let label = fold_mark(!view.folded.contains(&index) || !view.text.is_empty()).joined(&branch.label);
        return text::spread(&label.with(Tone::Muted, format!("  {size}")), &branch.note, columns);
    }
    let staged = match branch.topic {
        Topic::Change { stack, index } if is_staged(model, estate, stack, &estate.scenes[stack].changes[index]) => {
            "[x] cure  "
        }
        _ => "",
    };
    let (label, note) =
        (branch.label.clone().indented(2 * branch.depth), Line::new(Tone::Good, staged).joined(&branch.note));
    let room = columns.saturating_sub(text::width(&label) + text::width(&note) + 4);
    let aside =
        if room < LEAST_ASIDE { String::new() } else { format!("  {}", text::without_end(&branch.aside, room)) };
    text::spread(&label.with(Tone::Muted, aside), &note, columns)
}

fn is_staged(model: &Model, estate: &EstateScene, stack: usize, change: &PlannedChange) -> bool {
    let (staging, findings) = (&model.staging.0[stack], estate.scenes[stack].findings());
    staging.cured.contains(&change.address)
        || staging.untainted.iter().any(|address| address.to_string() == change.address)
        || staging.chosen().any(|(index, _)| findings[index].address == change.address)
}

fn detail(model: &Model, estate: &EstateScene, branch: &Branch) -> (Line, Vec<Line>) {
    let heading = |text: &str| Line::new(Tone::Heading, text);
    match &branch.topic {
        Topic::Group(lines) | Topic::Version { lines, .. } => (heading(&branch.label.to_string()), lines.clone()),
        Topic::Use { stack, holder, lines } => {
            let scene = &estate.scenes[*stack];
            let findings = scene.findings_of.get(holder).into_iter().flatten().map(|&index| &scene.findings()[index]);
            let is_about_it = |cause: &Target| {
                model.secret.as_ref().is_some_and(|page| page.target.is_within(cause) || cause.is_within(&page.target))
            };
            let story = findings.filter(|it| it.cause.as_ref().is_some_and(is_about_it)).take(1);
            let story = story.flat_map(|finding| story::prospect(finding, None));
            (heading(&holder.label(scene.session.state())), lines.iter().cloned().chain(story).collect())
        }
        Topic::Change { stack, index } => {
            let (scene, change) = (&estate.scenes[*stack], &estate.scenes[*stack].changes[*index]);
            let key = |action, text: &str| Line::new(Tone::Command, model.key(action)).with(Tone::Plain, text);
            let cure = scene.cure_of(change);
            // The words for the command line name a command, for which the screen has a key.
            let told = change.cure.as_ref().filter(|_| !matches!(cure, Some(Cure::Findings(_)))).map(Line::plain);
            let cure = cure.map(|cure| match cure {
                Cure::Findings(own) => {
                    let repair = scene.findings()[own[0]].recommended();
                    key(Action::Stage, &format!(" stages the repair: {}.", repair.text.trim_end_matches('.')))
                }
                Cure::Edit => key(Action::Stage, " stages the edit."),
                Cure::Untaint => key(Action::Stage, " stages removing the taint."),
            });
            let commands = scene.commands_for(change).into_iter().map(|command| Line::new(Tone::Command, command));
            let may_allow =
                !change.allow.is_empty() && change.ruling != RulingGroup::Allowed && model.offers(Action::Allow);
            let allow = may_allow.then(|| key(Action::Allow, " allows it, if you mean it."));
            let title =
                heading(&change.address).with(Tone::Muted, " · ").with(change.ruling.tone(), change.ruling.as_str());
            (
                title,
                plan_tree::detail(scene, change, told.into_iter().chain(commands).chain(cure).chain(allow).collect()),
            )
        }
    }
}
