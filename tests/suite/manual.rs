//! The links of the README, the changelog and the manual lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "tests/lab/README.md"].map(|page| root.join(page));
    manual.filter(|path| path.extension().is_some_and(|it| it == "md")).chain(others).collect()
}

/// The page without its code blocks, in which a `#` is a comment and no heading.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchor that GitHub gives to each heading.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor))
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    // A link with a colon has a scheme, and leads outside the repository.
    let relative_link = Regex::new(r"\]\(([^):\s]+)\)").unwrap();
    let (mut checked, mut broken) = (0, Vec::new());
    for page in pages() {
        for link in relative_link.captures_iter(&prose(&page)) {
            checked += 1;
            if !resolves(&page, &link[1]) {
                broken.push(format!("{}: {}", page.display(), &link[1]));
            }
        }
    }
    assert!(checked > 0, "no link was found");
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_heading_does_not_resolve() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/guard.md");
    assert!(resolves(&page, "#a-write-of-a-secrets-value"));
    assert!(!resolves(&page, "#no-such-heading"));
    assert!(!resolves(&page, "no-such-page.md"));
}
