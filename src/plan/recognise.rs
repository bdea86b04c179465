//! Which layout a file has.

use super::files;
use crate::{compare, document::Document, json::Raw, layout::Layout, project::Project};

/// The one layout that claims a file, or why there is none.
pub(super) fn layout_of<'p>(
    project: &'p Project,
    label: &str,
    document: &Document,
) -> Result<&'p Layout, String> {
    let claims = |layout: &&Layout| {
        layout.files.as_ref().is_none_or(|globs| files::matches(globs, label))
            && layout.conditions.iter().all(|(steps, wanted)| {
                let holds =
                    |value| wanted.as_ref().is_none_or(|wanted| compare::equal(Raw::trusted(wanted), value));
                document.all(document.root(), steps).any(holds)
            })
    };
    let mut own = project.own_layouts.iter().filter(claims);
    match (own.next(), own.next()) {
        (Some(first), Some(second)) => Err(format!(
            "the layouts `{}` and `{}` both claim this file; narrow one with `has`, `equals` or `files`",
            first.name, second.name
        )),
        (Some(layout), None) => Ok(layout),
        (None, _) => project.built_in_layouts().find(claims).ok_or_else(|| {
            let layouts = project.own_layouts.iter().chain(project.built_in_layouts());
            let tried: Vec<_> = layouts.map(|layout| layout.name.as_str()).collect();
            format!(
                "no layout claims this file (tried: {}); add a layout for it to runner.toml, or leave it out with \
                 `exclude` there or `--exclude`",
                tried.join(", ")
            )
        }),
    }
}
