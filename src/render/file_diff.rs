//! The edits to the configuration as a unified diff. A line that may hold a secret is never given as context.

use std::ops::Range;
use std::path::{Path, PathBuf};

use similar::{DiffTag, TextDiff};

use super::{Line, Tone};
use crate::config::masked;
use crate::quote::with_slashes;
use crate::repair::FileChange;

const MOST_CONTEXT: usize = 3;

pub struct FileDiff {
    /// With its line ends, as `patch` takes it.
    pub text: String,
    /// A changed line holds something that may be a secret, so `patch` cannot apply this.
    pub is_masked: bool,
    /// The way to the folder that its files are named from, unless that is the current one.
    folder: Option<PathBuf>,
    /// The line after a change may hold a secret. Without it, git takes the change for the end of the file.
    lacks_context: bool,
}

/// A file's lines, each beside its masked form.
struct MaskedLines<'a>(Vec<(&'a str, &'a str)>);

impl FileDiff {
    /// The files are named from the directory `here`.
    pub fn of(changes: &[FileChange], here: &Path) -> Self {
        let mut diff = Self { text: String::new(), is_masked: false, folder: None, lacks_context: false };
        changes.iter().for_each(|change| diff.add(change, &relative(&change.path, here).to_string_lossy()));
        diff
    }

    /// `git apply` and `patch` take no `../`, so the files are named from the nearest folder that holds them all.
    pub fn to_apply(changes: &[FileChange], here: &Path) -> Self {
        let holds_all = |folder: &&Path| changes.iter().all(|change| change.path.starts_with(folder));
        let folder = here.ancestors().find(holds_all).unwrap_or(here);
        Self { folder: (folder != here).then(|| relative(folder, here)), ..Self::of(changes, folder) }
    }

    /// What the operator must know to apply it.
    pub fn advice(&self) -> Option<Line> {
        let apply = if self.lacks_context { "git apply --unidiff-zero" } else { "git apply" };
        let text = match &self.folder {
            _ if self.is_masked => "A changed line may hold a secret, so it is masked, and `patch` cannot apply it. \
                 Use `tfmend fix --edit`."
                .to_owned(),
            _ if self.text.is_empty() => "There is no edit that tfmend can make.".to_owned(),
            Some(folder) => format!("Apply this diff in the folder {}, with `{apply}`.", folder.display()),
            None if self.lacks_context => {
                format!("A line beside an edit may hold a secret. So apply this with `{apply}`.")
            }
            None => return None,
        };
        Some(Line::new(Tone::Warning, text))
    }

    pub fn lines(&self) -> Vec<Line> {
        let tone = |line: &str| match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Tone::Heading,
            [b'-', ..] => Tone::Removed,
            [b'+', ..] => Tone::Added,
            [b' ', ..] => Tone::Plain,
            _ => Tone::Muted,
        };
        // The empty first span keeps the screen from shortening a line as it does an id.
        self.text.lines().map(|line| Line::plain("").with(tone(line), line.replace('\t', "    "))).collect()
    }

    fn add(&mut self, change: &FileChange, name: &str) {
        // Without the tab, `patch` ends a name at its first space.
        let end = if name.contains(' ') { "\t" } else { "" };
        let header = |sign: &str, side: &str, text: &Option<String>| match text {
            Some(_) => format!("{sign} {side}/{}{end}\n", crate::quote::plain(name)),
            None => format!("{sign} /dev/null\n"),
        };
        self.text.extend([header("---", "a", &change.before), header("+++", "b", &change.after)]);
        let texts = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
        let shown = texts.map(|text| masked(text, &change.shown));
        let [old, new] = [0, 1].map(|side| {
            MaskedLines(texts[side].split_inclusive('\n').zip(shown[side].split_inclusive('\n')).collect())
        });

        let diff = TextDiff::from_slices(&old.plain(), &new.plain()).ops().to_vec();
        let changed: Vec<_> =
            diff.iter().map(|it| it.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal).collect();
        let mut used = 0;
        for (index, (_, removed, added)) in changed.iter().enumerate() {
            let next = changed.get(index + 1).map_or(old.0.len(), |(_, removed, _)| removed.start);
            let after = old.safe_run(removed.end..next);
            // `patch` takes more context before a change than after it to mean the end of the file.
            let most = if removed.end + after == old.0.len() { MOST_CONTEXT } else { after };
            self.lacks_context |= after == 0 && removed.end < old.0.len();
            let before = old.safe_run((used..removed.start).rev()).min(most);
            let span = |range: &Range<usize>| match range.len() + before + after {
                0 => format!("{},0", range.start),
                length => format!("{},{length}", range.start - before + 1),
            };
            self.text += &format!("@@ -{} +{} @@\n", span(removed), span(added));
            self.push(' ', &old, removed.start - before..removed.start);
            self.push('-', &old, removed.clone());
            self.push('+', &new, added.clone());
            self.push(' ', &old, removed.end..removed.end + after);
            used = removed.end + after;
        }
    }

    fn push(&mut self, sign: char, lines: &MaskedLines, range: Range<usize>) {
        for (line, shown) in &lines.0[range] {
            self.is_masked |= line != shown;
            self.text.push(sign);
            self.text += shown;
            self.text += if shown.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
        }
    }
}

impl<'a> MaskedLines<'a> {
    fn plain(&self) -> Vec<&'a str> {
        self.0.iter().map(|(line, _)| *line).collect()
    }

    /// How many of these lines in a row can be shown whole.
    fn safe_run(&self, indexes: impl Iterator<Item = usize>) -> usize {
        indexes.take(MOST_CONTEXT).take_while(|&index| self.0[index].0 == self.0[index].1).count()
    }
}

/// The way from the directory `here` to `path`. Both are full paths.
pub fn relative(path: &Path, here: &Path) -> PathBuf {
    let up = here.ancestors().enumerate().find_map(|(steps, above)| Some((steps, path.strip_prefix(above).ok()?)));
    let Some((steps, rest)) = up else { return path.to_owned() };
    let way: PathBuf = std::iter::repeat_n(Path::new(".."), steps).chain([rest]).collect();
    with_slashes(&way)
}
