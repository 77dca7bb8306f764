//! Groups values by a key, in one pass.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::Hash;

/// An index is built on first use, because most logs need few of them.
pub struct LazyIndex<K, V>(OnceCell<HashMap<K, Vec<V>>>);

impl<K, V> Default for LazyIndex<K, V> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

impl<K: Eq + Hash, V> LazyIndex<K, V> {
    /// The values under `key`, in the order in which `entries` gave them.
    pub fn get<I: Iterator<Item = (K, V)>>(&self, key: &K, entries: impl FnOnce() -> I) -> &[V] {
        let build = || {
            let mut index: HashMap<K, Vec<V>> = HashMap::new();
            entries().for_each(|(key, value)| index.entry(key).or_default().push(value));
            index
        };
        self.0.get_or_init(build).get(key).map_or(&[], Vec::as_slice)
    }
}

/// The values under each key, with the keys in the order of their first appearance.
pub fn grouped<K: Clone + Eq + Hash, V>(entries: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for (key, value) in entries {
        let position = *positions.entry(key).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(value);
    }
    groups
}
