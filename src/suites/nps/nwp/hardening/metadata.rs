//! Normal forms of a manifest's advisory metadata (§4.4c).

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{suites::nps::nwp::values::Record, support::json::present};

/// §4.4a, lowest first.
const TIERS: [&str; 3] = ["best-effort", "standard", "premium"];

#[derive(Deserialize, JsonSchema)]
pub(super) struct MetadataInput {
    #[serde(flatten)]
    own: Metadata,
    /// The manifest's metadata, when an action overrides it.
    top_level: Option<Metadata>,
    /// The action's metadata.
    action: Option<Metadata>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Metadata {
    /// The lifecycle stage. `null` says that there is none.
    #[serde(default, deserialize_with = "present")]
    #[schemars(with = "Option<String>")]
    stability: Option<Option<String>>,
    /// `p95_latency_ms`, `availability` and `sla_tier`, valid or not.
    sla: Option<Record>,
    /// `metering_profile`, `billing_unit`, `price_hint` and `currency`, valid or not.
    billing: Option<Record>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::suites::nps::nwp) struct Normalized {
    /// True: advisory metadata never invalidates a manifest.
    manifest_valid: bool,
    /// The stability as written, the action's if it has one.
    raw: Option<String>,
    /// That stability for filtering.
    normalized: Stability,
    /// Whether it ranks as stable.
    rank_as_stable: bool,
    /// The manifest's valid SLA fields.
    normalized_sla: Sla,
    /// The manifest's valid billing fields.
    normalized_billing: Billing,
    /// The SLA after the action's overrides.
    effective_sla: Sla,
    /// The billing after the action's overrides.
    effective_billing: Billing,
    /// The fields at fault, in the specification's order: by name, or by path under `top_level` and `action`.
    diagnostics: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Stability {
    Experimental,
    Stable,
    Deprecated,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
struct Sla {
    /// A positive number of milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    p95_latency_ms: Option<NonZeroU32>,
    /// A decimal above 0 and at most 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    availability: Option<String>,
    #[serde(flatten)]
    tier: Option<Tier>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Tier {
    /// A standard tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    sla_tier: Option<&'static str>,
    /// Any other tier, as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    sla_tier_raw: Option<String>,
    /// 0 for `best-effort`, 1 for `standard`, 2 for `premium`, and null for any other.
    sla_tier_rank: Option<usize>,
}

impl Tier {
    fn new(name: String) -> Self {
        let rank = TIERS.iter().position(|tier| *tier == name);
        Self {
            sla_tier: rank.map(|rank| TIERS[rank]),
            sla_tier_raw: rank.is_none().then_some(name),
            sla_tier_rank: rank,
        }
    }
}

#[derive(Clone, Default, Serialize, JsonSchema)]
struct Billing {
    /// `free`, `metered` or `flat-rate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    metering_profile: Option<&'static str>,
    /// What is counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    billing_unit: Option<String>,
    /// A currency code, a space and a decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    price_hint: Option<String>,
    /// A currency code. If it contradicts the price, both are dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
}

impl MetadataInput {
    pub(super) fn is_present(&self) -> bool {
        let Metadata { stability, sla, billing } = &self.own;
        stability.is_some()
            || sla.is_some()
            || billing.is_some()
            || self.top_level.is_some()
            || self.action.is_some()
    }

    pub(super) fn normalize(self) -> Normalized {
        let action = self.action.unwrap_or_default();
        let (manifest, level) = match &self.top_level {
            Some(top_level) => (top_level, Some("top_level")),
            None => (&self.own, None),
        };
        let mut diagnostics = Vec::new();
        let (normalized_sla, normalized_billing) =
            manifest.over(&Sla::default(), &Billing::default(), level, &mut diagnostics);
        let (effective_sla, effective_billing) =
            action.over(&normalized_sla, &normalized_billing, Some("action"), &mut diagnostics);

        // NWP-P19-01.
        let raw = action.stability.flatten().or_else(|| manifest.stability.clone().flatten());
        let normalized = match raw.as_deref() {
            None | Some("stable") => Stability::Stable,
            Some("deprecated") => Stability::Deprecated,
            Some(_) => Stability::Experimental,
        };
        Normalized {
            manifest_valid: true,
            raw,
            normalized,
            rank_as_stable: normalized == Stability::Stable,
            normalized_sla,
            normalized_billing,
            effective_sla,
            effective_billing,
            diagnostics,
        }
    }
}

impl Metadata {
    /// NWP-P19-04: this level's valid fields, and the inherited ones where it has none.
    fn over(
        &self,
        sla: &Sla,
        billing: &Billing,
        level: Option<&str>,
        diagnostics: &mut Vec<String>,
    ) -> (Sla, Billing) {
        let path = |object| level.map(|level| format!("{level}.{object}.")).unwrap_or_default();
        let sla = self
            .sla
            .as_ref()
            .map_or_else(|| sla.clone(), |fields| Reader { fields, path: path("sla"), diagnostics }.sla(sla));
        let billing = self.billing.as_ref().map_or_else(
            || billing.clone(),
            |fields| Reader { fields, path: path("billing"), diagnostics }.billing(billing),
        );
        (sla, billing)
    }
}

/// Reads one `sla` or `billing` object, and notes the fields at fault.
struct Reader<'a> {
    fields: &'a Record,
    path: String,
    diagnostics: &'a mut Vec<String>,
}

impl Reader<'_> {
    /// NWP-P19-02.
    fn sla(mut self, inherited: &Sla) -> Sla {
        let latency = self.read("p95_latency_ms", |value| NonZeroU32::deserialize(value).ok());
        let availability = self.text("availability", is_availability);
        let tier = self.text("sla_tier", |_| true).map(Tier::new);
        Sla {
            p95_latency_ms: latency.or(inherited.p95_latency_ms),
            availability: availability.or_else(|| inherited.availability.clone()),
            tier: tier.or_else(|| inherited.tier.clone()),
        }
    }

    /// NWP-P19-03.
    fn billing(mut self, inherited: &Billing) -> Billing {
        let profile = self.read("metering_profile", |value| {
            value.as_str().map(|name| {
                ["free", "flat-rate"].into_iter().find(|known| *known == name).unwrap_or("metered")
            })
        });
        let metering_profile = profile.or(inherited.metering_profile);
        if metering_profile == Some("free") {
            for forbidden in ["billing_unit", "price_hint", "currency"] {
                self.text(forbidden, |_| false);
            }
            return Billing { metering_profile, ..Billing::default() };
        }

        let billing_unit =
            self.text("billing_unit", |unit| !unit.is_empty()).or_else(|| inherited.billing_unit.clone());
        if profile == Some("metered") && billing_unit.is_none() && self.given("billing_unit").is_none() {
            self.blame("billing_unit");
        }

        let own_price = self.text("price_hint", is_price);
        let own_currency = self.text("currency", is_currency);
        let culprit = if own_currency.is_some() { "currency" } else { "price_hint" };
        let price_hint = own_price.or_else(|| inherited.price_hint.clone());
        let currency = own_currency.or_else(|| inherited.currency.clone());
        if price_hint.as_ref().zip(currency.as_ref()).is_some_and(|(price, code)| !price.starts_with(code)) {
            // Nothing tells which of the two is right, so the inherited price and currency are kept.
            self.blame(culprit);
            return Billing { metering_profile, billing_unit, ..inherited.clone() };
        }
        Billing { metering_profile, billing_unit, price_hint, currency }
    }

    fn given(&self, name: &str) -> Option<&Value> {
        self.fields.get(name).filter(|value| !value.is_null())
    }

    fn read<T>(&mut self, name: &str, parse: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let parsed = parse(self.given(name)?);
        if parsed.is_none() {
            self.blame(name);
        }
        parsed
    }

    fn text(&mut self, name: &str, is_valid: fn(&str) -> bool) -> Option<String> {
        self.read(name, |value| value.as_str().filter(|text| is_valid(text)).map(str::to_owned))
    }

    fn blame(&mut self, name: &str) {
        self.diagnostics.push(format!("{}{name}", self.path));
    }
}

/// The digits before and after the point of `[0-9]+(\.[0-9]+)?`.
fn decimal(text: &str) -> Option<(&str, &str)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    (is_digits(whole) && is_digits(fraction)).then_some((whole, fraction))
}

/// Judged on the digits, since a double would round a value just over 1 down to it.
fn is_availability(text: &str) -> bool {
    decimal(text).is_some_and(|(whole, fraction)| {
        let is_whole_number = fraction.bytes().all(|digit| digit == b'0');
        whole == if is_whole_number { "1" } else { "0" }
    })
}

fn is_currency(text: &str) -> bool {
    text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn is_price(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(code, amount)| is_currency(code) && decimal(amount).is_some())
}
