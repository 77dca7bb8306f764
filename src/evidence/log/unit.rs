//! The units of a Terragrunt run, each of which has its own state.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Hashes, since no text of a log is kept: of the whole name, and of its last folders, the last first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unit(Option<(u64, [Option<u64>; 3])>);

impl Unit {
    /// From its folder, or its state's file.
    pub fn named(path: &str) -> Self {
        let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        let mut folders = path.rsplit(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "terraform.tfstate"));
        Self(Some((
            hash(path),
            std::array::from_fn(|_| folders.next().map(|name| hash(name.trim_end_matches(".tfstate")))),
        )))
    }

    /// How many last folders the two have in common.
    pub fn likeness(self, other: Self) -> usize {
        let Some(((_, own), (_, other))) = self.0.zip(other.0) else { return 0 };
        own.iter().zip(other).take_while(|(own, other)| own.is_some() && *own == other).count()
    }
}
