//! The one table of keys. It feeds the dispatch, the footer, the help, the settings and the manual.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::problem::Result;
use crate::settings::Setting;

/// What is in front of the operator, which decides what a key means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyScope {
    Findings,
    Resources,
    History,
    Plan,
    Secret,
    Stacks,
    Review,
    Text,
    Menu,
    Question,
    Failure,
}

pub struct Binding {
    pub action: Action,
    /// Its name in the settings.
    pub name: &'static str,
    pub keys: &'static str,
    pub scopes: &'static [KeyScope],
    /// Its word in the footer, if it has a place there.
    pub label: &'static str,
    pub description: &'static str,
}

use KeyScope::{Failure, Findings, History, Menu, Plan, Question, Resources, Review, Secret, Stacks, Text};
const LISTS: &[KeyScope] = &[Findings, Resources];
const TREES: &[KeyScope] = &[Findings, Resources, Plan, Secret];
const STAGING: &[KeyScope] = &[Findings, Plan];
const RESTAGING: &[KeyScope] = &[Findings, Resources, Plan];
const TABS: &[KeyScope] = &[Findings, Resources, History, Plan, Secret, Stacks];
const PAGES: &[KeyScope] = &[Findings, Resources, History, Plan, Secret, Stacks, Review];
const ALL: &[KeyScope] = &[Findings, Resources, History, Plan, Secret, Stacks, Review, Text, Menu, Question, Failure];
const QUITTING: &[KeyScope] = &[Findings, Resources, History, Plan, Secret, Stacks, Review, Question, Failure];

macro_rules! table {
    ($($action:ident $name:literal $keys:literal $scopes:expr, $label:literal $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($action),* }

        /// In the order of the footer and the help.
        pub const TABLE: &[Binding] = &[$(Binding {
            action: Action::$action,
            name: $name,
            keys: $keys,
            scopes: $scopes,
            label: $label,
            description: $description,
        }),*];
    };
}

table! {
    Stage "stage" "space" STAGING, "stage" "Stage or unstage this repair, all of this event's, or this harm's cure";
    StageAll "stage-all" "a" STAGING, "all" "Stage every recommended repair that is shown";
    Review "review" "enter" STAGING, "review" "See the diff of what is staged";
    Allow "allow" "!" &[Plan], "allow" "Write the allowance for this harm or doubt to .tfmend-allow, after a yes";
    Visit "visit" "enter" &[Secret], "open" "Show this instance among the resources, or fold a group";
    Narrow "narrow" "enter space right l" &[Stacks], "show" "Go on with only this stack, or with all";
    Choose "choose" "r" &[Findings], "" "List the other repairs of this finding, and choose one";
    Inspect "inspect" "enter" &[Resources], "open" "Move into the attributes, or fold a module";
    Versions "versions" "P" &[History], "earlier versions" "List the versions that the backend keeps, and compare with one";
    Revert "revert" "enter u" &[History], "undo this write" "Preview the undoing of this write";
    Write "write" "w" PAGES, "write" "Open the review; from there, write after a yes";
    Editor "editor" "e" &[Findings, Plan, Review], "" "Open the file of this edit in $EDITOR, and read it again afterwards";
    Rehearse "rehearse" "r" &[Review], "plan" "Run the plan of this repair again";
    Save "save" "s" &[Review], "export" "Save a script, import blocks, a runbook, a patch or a state";
    Format "format" "f" &[Review], "" "Show the commands in the next format";
    Check "check" "c" PAGES, "check" "Ask the cloud what is stale";
    Guard "guard" "v" TABS, "plan" "Plan the stacks that are shown, to see whether an apply is safe";
    Stacks "stacks" "S" TABS, "stacks" "Move into the list of stacks, to show one or all";
    Follow "follow" "o" RESTAGING, "secret" "Open the page of this secret or vault: its versions, references and copies";
    Find "find" "/" TREES, "find" "Search this page";
    Reveal "reveal" "x" &[Resources], "reveal" "Reveal one value, until the selection moves";
    RevealAll "reveal-all" "X" &[Resources], "" "Reveal the values that Terraform does not mark sensitive";
    Holders "holders" "H" LISTS, "" "List what holds a value, which you type or paste unseen";
    Forget "forget" "d" &[Resources], "forget" "Stage forgetting this instance, after seeing its dependents";
    Untaint "untaint" "t" RESTAGING, "" "Stage removing the taint of this instance, or of each one that an apply would destroy";
    Operate "operate" ":" LISTS, "" "Stage a change by hand: rename, import, set or replace-provider";
    Move "move" "m" LISTS, "" "Give the successor of a vault, a mount or a secret";
    Copy "copy" "y" PAGES, "copy" "Copy the command, address or export, and show it";
    Filter "filter" "f" LISTS, "filter" "Show one kind of finding, or only stale resources";
    Assume "assume" "s" LISTS, "tell tfmend" "Tell tfmend that something is deleted, or which version is current";
    Log "log" "p" LISTS, "paste a log" "Read Terraform's errors from a paste or a file";
    Compare "compare" "D" LISTS, "compare" "Show what has changed since the earlier version, and put an instance back";
    Snapshot "snapshot" "P" LISTS, "snapshot" "Read an earlier version of the state, to find what has left it";
    UnstageAll "unstage-all" "A" RESTAGING, "" "Unstage everything";
    Undo "undo" "u" RESTAGING, "" "Take back the last change to what is staged";
    Redo "redo" "U" RESTAGING, "" "Make that change again";
    Fold "fold" "left h" TREES, "" "Fold, or leave the attributes";
    Unfold "unfold" "right l" TREES, "" "Unfold, or move into the attributes";
    Workspace "workspace" "W" LISTS, "" "Switch to another workspace";
    NextStack "next-stack" "]" TABS, "" "Show only the next stack";
    PreviousStack "previous-stack" "[" TABS, "" "Show only the previous stack, or all";
    Reload "reload" "R ctrl-r" PAGES, "" "Read the state again, keeping what still applies";
    Commands "commands" "@" PAGES, "" "Show every command that tfmend ran";
    WholeIds "whole-ids" "z" PAGES, "" "Show long ids whole, or shortened";
    NextTab "next-tab" "tab" PAGES, "" "Go to the next tab";
    PreviousTab "previous-tab" "shift-tab" PAGES, "" "Go to the previous tab";
    First "tab-1" "1" PAGES, "" "Go to the findings; in the review, to the diff";
    Second "tab-2" "2" PAGES, "" "Go to the resources; in the review, to the commands";
    Third "tab-3" "3" PAGES, "" "Go to the history; in the review, to the plan";
    Fourth "tab-4" "4" PAGES, "" "Go to the plan; in the review, to the edits";
    DetailDown "detail-down" "J" PAGES, "" "Scroll the detail, or the review's checks, down";
    DetailUp "detail-up" "K" PAGES, "" "Scroll them up";
    Yes "yes" "y" &[Question], "yes" "Say yes to a question that is on the screen";
    No "no" "n" &[Question], "no" "Say no";
    Pick "pick" "enter space" &[Menu], "choose" "Take this item of a menu";
    Retry "retry" "r enter" &[Failure], "try again" "Try again what failed";
    Close "close" "q enter ?" &[Text], "" "Close a text";
    Down "down" "down j" ALL, "" "Move down";
    Up "up" "up k" ALL, "" "Move up";
    PageDown "page-down" "pagedown ctrl-d" ALL, "" "Move a page down";
    PageUp "page-up" "pageup ctrl-u" ALL, "" "Move a page up";
    Top "top" "g home" ALL, "" "Go to the top";
    Bottom "bottom" "G end" ALL, "" "Go to the bottom";
    Suspend "suspend" "ctrl-z" ALL, "" "Suspend to the shell; fg returns";
    Back "back" "esc" ALL, "back" "Go back, clear a search, or stop waiting";
    Help "help" "?" PAGES, "help" "Show the keys";
    Quit "quit" "q ctrl-c" QUITTING, "quit" "Quit, asking first if staged work is unsaved";
}

const NAMED: [(&str, KeyCode); 15] = [
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
];
const MODIFIERS: [(&str, KeyModifiers); 2] = [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT)];

/// Reads `x`, `X`, `enter`, `f5` or `ctrl-r`. Letter case matters only in a lone letter.
pub fn parse(name: &str) -> Option<KeyEvent> {
    if let Ok(letter) = name.parse() {
        return Some(KeyCode::Char(letter).into());
    }
    let name = name.to_lowercase().replacen('+', "-", 1);
    let modified = MODIFIERS.iter().find_map(|(prefix, modifier)| Some((name.strip_prefix(prefix)?, *modifier)));
    let (rest, modifier) = modified.unwrap_or((&name, KeyModifiers::NONE));
    let named = NAMED.iter().find(|(name, _)| *name == rest).map(|(_, code)| *code);
    let function = || rest.strip_prefix('f')?.parse().ok().filter(|number| (1..=12).contains(number)).map(KeyCode::F);
    Some(KeyEvent::new(named.or_else(function).or(rest.parse().ok().map(KeyCode::Char))?, modifier))
}

/// The one spelling of a key.
pub fn name(key: KeyEvent) -> String {
    let held = MODIFIERS.iter().filter(|(_, modifier)| key.modifiers.contains(*modifier));
    let code = match (NAMED.iter().find(|(_, code)| *code == key.code), key.code) {
        (Some((name, _)), _) => (*name).to_owned(),
        (_, KeyCode::Char(letter)) => letter.to_string(),
        (_, code) => code.to_string().to_lowercase(),
    };
    held.map(|(prefix, _)| *prefix).chain([&*code]).collect()
}

impl Binding {
    /// The heading under which the help and the manual list it.
    pub fn place(&self) -> &'static str {
        match self.scopes {
            [Findings] => "Findings",
            [Resources] => "Resources",
            [History] => "History",
            [Plan] => "Plan",
            [Secret] => "Secret",
            [Stacks] => "Stacks",
            [Review] => "Review",
            [Findings, Plan] | [Findings, Plan, Review] => "Findings and plan",
            [Findings, Resources] => "Findings and resources",
            [Findings, Resources, Plan] => "Findings, resources and plan",
            [_] => "Dialogs",
            _ => "Anywhere",
        }
    }

    fn meets(&self, other: &Self) -> bool {
        // If `write` and `yes` shared a key, holding it down would write the state.
        let leads_to_yes = |a: &Self, b: &Self| a.action == Action::Yes && b.action == Action::Write;
        self.scopes.iter().any(|scope| other.scopes.contains(scope))
            || leads_to_yes(self, other)
            || leads_to_yes(other, self)
    }
}

/// The keys of each row of the table.
#[derive(Clone, Debug)]
pub struct Keymap(Vec<Vec<String>>);

impl Default for Keymap {
    fn default() -> Self {
        Self(TABLE.iter().map(|binding| binding.keys.split(' ').map(str::to_owned).collect()).collect())
    }
}

impl Keymap {
    /// A chosen key is taken from any action that it would clash with, as long as that keeps another.
    pub fn with(overrides: &[Setting]) -> Result<Self> {
        let (mut keymap, mut chosen) = (Self::default(), Vec::new());
        for setting in overrides {
            let unknown = || setting.fault(format!("there is no action {}", setting.name), "see docs/screen.md");
            let row = TABLE.iter().position(|binding| binding.name == setting.name).ok_or_else(unknown)?;
            let keys: Option<Vec<_>> = setting.values.iter().map(|key| parse(key).map(name)).collect();
            let no_key =
                || setting.fault("that is no key", "write a key such as \"x\", \"enter\", \"f5\" or \"ctrl-r\"");
            keymap.0[row] = keys.filter(|keys| !keys.is_empty()).ok_or_else(no_key)?;
            chosen.push((row, setting));
        }
        for (row, setting) in chosen {
            let taken = keymap.0[row].clone();
            for other in (0..TABLE.len()).filter(|&other| other != row && TABLE[row].meets(&TABLE[other])) {
                keymap.0[other].retain(|key| !taken.contains(key));
                if keymap.0[other].is_empty() {
                    let name = TABLE[other].name;
                    return Err(
                        setting.fault(format!("this leaves {name} without a key"), format!("give {name} another"))
                    );
                }
            }
        }
        Ok(keymap)
    }

    pub fn action(&self, scope: KeyScope, key: KeyEvent) -> Option<Action> {
        let name = name(key);
        let is_it =
            |(binding, keys): &(&Binding, &Vec<String>)| binding.scopes.contains(&scope) && keys.contains(&name);
        TABLE.iter().zip(&self.0).find(is_it).map(|(binding, _)| binding.action)
    }

    pub fn keys(&self, action: Action) -> &[String] {
        &self.0[action as usize]
    }
}
