//! A tree that folds and can be searched. The page of a plan and that of a secret are each one.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::render::Line;
use crate::stores::Holder;

#[derive(Default)]
pub struct Tree {
    pub title: Line,
    /// Each group before what is in it.
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub depth: usize,
    pub label: Line,
    /// It follows the label, as far as there is room.
    pub aside: String,
    /// For the far end of its row.
    pub note: Line,
    pub topic: Topic,
    /// In lower case.
    searched: String,
}

/// What a row is about, which decides its detail and its keys.
pub enum Topic {
    Group(Vec<Line>),
    /// Indexes of a stack, and of one of its plan's changes.
    Change {
        stack: usize,
        index: usize,
    },
    /// With the commands that restore it.
    Version {
        lines: Vec<Line>,
        commands: Vec<String>,
    },
    Use {
        stack: usize,
        holder: Holder,
        lines: Vec<Line>,
    },
}

#[derive(Default)]
pub struct TreeView {
    pub tree: Arc<Tree>,
    /// Indexes of branches.
    pub rows: Vec<usize>,
    pub at: usize,
    pub folded: HashSet<usize>,
    pub text: String,
    /// For each group that is shown, how many of its rows pass the filters.
    pub sizes: HashMap<usize, usize>,
    /// The rows that pass the filters, folded or not.
    matches: Vec<usize>,
    stack: Option<usize>,
}

impl Tree {
    pub fn add(&mut self, depth: usize, label: Line, note: Line, topic: Topic) {
        self.add_with_aside(depth, (label, String::new()), note, topic);
    }

    pub fn add_with_aside(&mut self, depth: usize, (label, aside): (Line, String), note: Line, topic: Topic) {
        let searched = format!("{label} {aside} {note}").to_lowercase();
        self.branches.push(Branch { depth, label, aside, note, topic, searched });
    }
}

impl Branch {
    pub fn is_group(&self) -> bool {
        matches!(self.topic, Topic::Group(_))
    }

    pub fn stack(&self) -> Option<usize> {
        match self.topic {
            Topic::Change { stack, .. } | Topic::Use { stack, .. } => Some(stack),
            Topic::Group(_) | Topic::Version { .. } => None,
        }
    }
}

impl TreeView {
    /// With `stack`, only the rows of that one are shown.
    pub fn of(tree: Arc<Tree>, stack: Option<usize>) -> Self {
        let mut view = Self { tree, stack, ..Self::default() };
        view.arrange(None);
        view
    }

    pub fn selected(&self) -> Option<&Branch> {
        self.tree.branches.get(*self.rows.get(self.at)?)
    }

    pub fn matching(&self) -> impl Iterator<Item = &Branch> {
        self.matches.iter().map(|&index| &self.tree.branches[index])
    }

    /// Selects `wanted` if it is shown, and otherwise the first row that is no group.
    pub fn arrange(&mut self, wanted: Option<usize>) {
        let (branches, text) = (&self.tree.branches, self.text.to_lowercase());
        let words = Vec::from_iter(text.split_whitespace());
        let (mut around, mut rows, mut sizes) = (Vec::<usize>::new(), Vec::new(), HashMap::default());
        self.matches.clear();
        for (index, branch) in branches.iter().enumerate() {
            around.truncate(branch.depth);
            if branch.is_group() {
                around.push(index);
                continue;
            }
            let is_in_text = |word: &&str| {
                branch.searched.contains(word) || around.iter().any(|&it| branches[it].searched.contains(word))
            };
            let is_elsewhere = self.stack.zip(branch.stack()).is_some_and(|(wanted, own)| wanted != own);
            if is_elsewhere || !words.iter().all(is_in_text) {
                continue;
            }
            self.matches.push(index);
            let mut is_hidden = false;
            for &group in &around {
                let size: &mut usize = sizes.entry(group).or_default();
                rows.extend((*size == 0 && !is_hidden).then_some(group));
                *size += 1;
                is_hidden |= words.is_empty() && self.folded.contains(&group);
            }
            rows.extend((!is_hidden).then_some(index));
        }
        let first = || rows.iter().position(|&row| !branches[row].is_group());
        self.at = rows.iter().position(|&row| Some(row) == wanted).or_else(first).unwrap_or(0);
        (self.rows, self.sizes) = (rows, sizes);
    }

    /// Folds the selected group or the one around the selection, or unfolds it.
    pub fn fold(&mut self, folds: bool) {
        let Some(&own) = self.rows.get(self.at) else { return };
        let branches = &self.tree.branches;
        let is_its_own_group = branches[own].is_group() && !(folds && self.folded.contains(&own));
        let around = || branches[..own].iter().rposition(|other| other.depth < branches[own].depth);
        let Some(group) = (if is_its_own_group { Some(own) } else { around().filter(|_| folds) }) else { return };
        if folds {
            self.folded.insert(group);
        } else {
            self.folded.remove(&group);
        }
        self.arrange(Some(group));
    }
}
