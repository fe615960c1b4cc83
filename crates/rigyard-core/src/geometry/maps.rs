//! Hash maps and sets with a fast hash.

/// For lookups in every frame or edit, where the standard hash would be much of the cost.
pub type QuickMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
pub type QuickSet<K> = std::collections::HashSet<K, foldhash::fast::RandomState>;
