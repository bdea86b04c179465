//! The ways in which users may name a case.

/// The ways to name a case, longest first: in full, and from each `/` of its file or `::` on.
pub(crate) fn endings(case: &str) -> impl Iterator<Item = &str> {
    let file = case.split("::").next().unwrap_or_default();
    let starts =
        file.match_indices('/').chain(case.match_indices("::")).map(|(at, separator)| at + separator.len());
    std::iter::once(0).chain(starts).map(|start| &case[start..])
}
