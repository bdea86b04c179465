//! Neural identifiers (NIP §3).

/// The kind of party that a NID names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entity {
    Agent,
    Node,
    Org,
}

/// A well-formed `urn:nps:ENTITY:DOMAIN:IDENTIFIER`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Nid<'a> {
    pub(crate) entity: Entity,
    pub(crate) domain: &'a str,
}

impl<'a> Nid<'a> {
    /// Reads a NID, or gives `None` if `text` is not one.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix("urn:nps:")?.splitn(3, ':');
        let entity = match parts.next()? {
            "agent" => Entity::Agent,
            "node" => Entity::Node,
            "org" => Entity::Org,
            _ => return None,
        };
        let domain = parts.next().filter(|domain| is_domain(domain))?;
        // The grammar asks for an identifier, but every organisation in the specification has none.
        let identified = parts.next().map_or(entity == Entity::Org, is_identifier);
        identified.then_some(Self { entity, domain })
    }

    /// Whether this names a party of the kind `entity` in `domain`.
    pub(crate) fn is_in(&self, entity: Entity, domain: &str) -> bool {
        self.entity == entity && self.domain.eq_ignore_ascii_case(domain)
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// RFC 1034 §3.5, with the leading digits that RFC 1123 §2.1 allows.
fn is_domain(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && !label.ends_with('-')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}
