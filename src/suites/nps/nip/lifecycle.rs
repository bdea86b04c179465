//! The alpha.19 profile, whose one vector file holds seven kinds of question.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{phase3, renewal, revocation};
use crate::{
    Invalid,
    suites::nps::common::{by_member, read},
};

/// Decides one question of certificate renewal or revocation freshness (NIP §6.2, §7.7).
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum LifecycleQuestion {
    /// With `profile`: is the renewal window open?
    Window(renewal::RenewalTiming),
    /// With `requested`: may this certificate be issued?
    Issue(renewal::RenewalRequest),
    /// With `canonical_digest`: what does a repeated request yield?
    Retry(renewal::RenewalRetry),
    /// With `old_ticket_not_after`: when does a ticket end?
    Ticket(renewal::TicketBinding),
    /// With `sources`: is the certificate revoked?
    Revocation(revocation::RevocationPolicy),
    /// With `cached`: does a new answer replace the cached one?
    Cache(revocation::CacheUpdate),
    /// With `ident`: what would Phase 3 reject?
    Advisory(phase3::AdvisoryCheck),
}

impl<'de> Deserialize<'de> for LifecycleQuestion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        by_member(
            input,
            &[
                ("profile", |value| read(value).map(Self::Window)),
                ("requested", |value| read(value).map(Self::Issue)),
                ("canonical_digest", |value| read(value).map(Self::Retry)),
                ("old_ticket_not_after", |value| read(value).map(Self::Ticket)),
                ("sources", |value| read(value).map(Self::Revocation)),
                ("cached", |value| read(value).map(Self::Cache)),
                ("ident", |value| read(value).map(Self::Advisory)),
            ],
        )
    }
}

/// The answer, in the form that goes with the question.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum LifecycleAnswer {
    /// For `profile`.
    Window(renewal::RenewalWindow),
    /// For `requested`.
    Issue(renewal::Issuance),
    /// For `canonical_digest`.
    Retry(renewal::RetryOutcome),
    /// For `old_ticket_not_after`.
    Ticket(renewal::TicketExpiry),
    /// For `sources`.
    Revocation(revocation::RevocationDecision),
    /// For `cached`.
    Cache(revocation::CacheState),
    /// For `ident`.
    Advisory(phase3::Advisory),
}

pub(super) fn evaluate(question: LifecycleQuestion) -> Result<LifecycleAnswer, Invalid> {
    use {LifecycleAnswer as Answer, LifecycleQuestion as Question};
    Ok(match question {
        Question::Window(input) => Answer::Window(renewal::window(input)?),
        Question::Issue(input) => Answer::Issue(renewal::issue(input)?),
        Question::Retry(input) => Answer::Retry(renewal::retry(input)),
        Question::Ticket(input) => Answer::Ticket(renewal::bound_ticket(input)),
        Question::Revocation(input) => Answer::Revocation(revocation::evaluate(input)?),
        Question::Cache(input) => Answer::Cache(revocation::update_cache(input)),
        Question::Advisory(input) => Answer::Advisory(phase3::advise(input)),
    })
}
