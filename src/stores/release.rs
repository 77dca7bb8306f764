//! A release of a provider. Its patch number is left out, since a patch only mends faults.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    pub major: u32,
    pub minor: u32,
}

/// The two releases of a store's provider that the lab runs.
#[derive(Clone, Copy, Debug)]
pub struct TriedReleases {
    pub oldest: Release,
    pub newest: Release,
}

impl Release {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// From `6`, `6.46`, `6.46.1` or `6.46.0-beta1`.
    pub fn parse(version: &str) -> Option<Self> {
        let mut numbers = version.trim().split(['.', '-', '+']);
        let major = numbers.next()?.parse().ok()?;
        Some(Self { major, minor: numbers.next().unwrap_or("0").parse().ok()? })
    }

    /// The oldest release that a constraint such as `>= 5.1, < 7.0` allows. `None` if it has no lower bound.
    pub fn oldest_allowed_by(constraint: &str) -> Option<Self> {
        let lower_bound = |part: &str| Self::parse(part.trim_start_matches([' ', '~', '>', '=']));
        constraint.split(',').filter_map(lower_bound).max()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
