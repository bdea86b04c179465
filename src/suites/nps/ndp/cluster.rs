//! Which Anchor owns a cluster (NDP §9, NDP-P19-04).

use super::errors;

/// The NID and epoch of the owner, from the live Anchors' claims. Their order breaks no tie.
pub(crate) fn owner<'a>(claims: &[(&'a str, u64)]) -> Result<(&'a str, u64), &'static str> {
    let &(owner, highest) = claims.iter().max_by_key(|(_, epoch)| epoch).ok_or(errors::RESOLVE_NOT_FOUND)?;
    let contested = claims.iter().any(|&(nid, epoch)| epoch == highest && nid != owner);
    if contested { Err(errors::CLUSTER_SPLIT) } else { Ok((owner, highest)) }
}
