//! One case's way from its file to its result: what to ask, who judges, and what the lists say.

use super::{ImplementationUnderTest, Options, Project, ask::Job, case_result, tested::pin_of};
use crate::{
    base::text::did_you_mean,
    cases::{Case, NoRequest},
    judge::{
        self, Judge, Shortfall, Signatures, Verdict,
        known_failures::{Pin, Standing},
    },
    model::{Answer, Outcome, Request, Status},
    report::CaseResult,
};

pub(super) struct Judging<'a> {
    pub project: &'a Project,
    pub tested: &'a ImplementationUnderTest,
    pub options: &'a Options<'a>,
}

/// What it takes to write or correct a case's entry among the known failures.
#[cfg_attr(not(feature = "accept"), expect(dead_code, reason = "only `accept` reads it"))]
pub(crate) struct Observation {
    /// As it was before the list had its say.
    pub verdict: Verdict,
    pub standing: Standing,
    /// None if the case cannot be read.
    pub pin: Option<Pin>,
    pub has_crashed: bool,
}

type Judged = (CaseResult, Option<Box<Observation>>);

impl Judging<'_> {
    fn result(
        &self,
        case: Case<'_>,
        mut verdict: Verdict,
        exchange: Option<(&Request<'_>, Answer)>,
    ) -> Judged {
        let Self { tested, options, .. } = self;
        let outcome = exchange.as_ref().map(|(_, answer)| &answer.outcome);
        let standing = standing(tested, case, &verdict, outcome);
        let is_unlisted = matches!(standing, Standing::Unlisted);
        let observation = (options.observes && (verdict.shortfall.is_some() || !is_unlisted)).then(|| {
            let pin = pin_of(case)
                .map(|vector| Pin { vector, answer: answer_pin(tested, case, &verdict, outcome) });
            let has_crashed = matches!(outcome, Some(Outcome::Crash(_)));
            Box::new(Observation { verdict: verdict.clone(), standing: standing.clone(), pin, has_crashed })
        });
        if options.allows_skips && is_unlisted {
            verdict.shortfall = None;
        }
        let verdict = tested.known_failures.apply(&standing, verdict);
        let is_wrong = verdict.status.fails_run() || verdict.status == Status::KnownFailure;
        let rerun = is_wrong.then(|| (options.rerun)(tested, case)).flatten();
        (
            CaseResult { rerun, ..case_result(case, &tested.name, verdict, exchange, options.detail) },
            observation,
        )
    }
}

impl<'a> Job<'a> for Judging<'a> {
    type Item = Case<'a>;
    type Waiting = Judge<'a>;
    type Result = Judged;

    fn name<'i>(&self, case: &'i Case<'a>) -> &'i str {
        case.name()
    }

    fn operation<'i>(&self, case: &'i Case<'a>) -> Option<&'i str> {
        case.operation()
    }

    fn prepare(&self, case: &Case<'a>) -> Result<(Request<'a>, Judge<'a>), Judged> {
        prepare(self.project, self.tested, *case).map_err(|verdict| self.result(*case, verdict, None))
    }

    fn conclude(&self, case: &Case<'a>, judge: &Judge<'a>, request: &Request<'a>, answer: Answer) -> Judged {
        self.result(*case, judge.decide(request, &answer), Some((request, answer)))
    }

    fn wants_log(&self, (result, _): &Judged) -> bool {
        result.status.fails_run() && !self.options.observes
    }
}

/// The verdict once the implementation's known failures are taken into account.
pub(crate) fn listed(
    tested: &ImplementationUnderTest,
    case: Case<'_>,
    verdict: Verdict,
    outcome: Option<&Outcome>,
) -> Verdict {
    tested.known_failures.apply(&standing(tested, case, &verdict, outcome), verdict)
}

fn standing(
    tested: &ImplementationUnderTest,
    case: Case<'_>,
    verdict: &Verdict,
    outcome: Option<&Outcome>,
) -> Standing {
    let matches = tested.entries_for(case);
    // Leaving a case out does not make its entry stale.
    if matches.is_empty() || tested.excludes(case) {
        return Standing::Unlisted;
    }
    tested.known_failures.standing(&matches, verdict, || answer_pin(tested, case, verdict, outcome))
}

fn answer_pin(
    tested: &ImplementationUnderTest,
    case: Case<'_>,
    verdict: &Verdict,
    outcome: Option<&Outcome>,
) -> Option<u64> {
    let is_live =
        case.operation().and_then(|operation| tested.route(operation)).is_some_and(|route| route.is_player);
    Pin::of_answer(verdict, outcome, is_live)
}

/// The request to make and the judge of its answer, or the verdict if asking would tell nothing.
pub(crate) fn prepare<'a>(
    project: &'a Project,
    tested: &ImplementationUnderTest,
    case: Case<'a>,
) -> Result<(Request<'a>, Judge<'a>), Verdict> {
    if case.operation().is_some() && tested.excludes(case) {
        return Err(Verdict::new(Status::Skip, format!("excluded for `{}` in runner.toml", tested.name)));
    }
    let resolved = case.resolve().map_err(|cause| match cause {
        NoRequest::Disabled(reason) => Verdict::new(Status::Skip, reason),
        NoRequest::Broken(errors) => Verdict::broken(&errors),
    })?;
    let mut request = resolved.request;
    let expectation = resolved.expectation.map_err(|problem| Verdict::broken(&[case.error_at(&problem)]))?;
    let Some(route) = tested.route(&request.operation) else {
        return Err(not_offered(project, tested, &request.operation));
    };
    let erratum = project.errata.apply(&mut request, &expectation);
    if let Some(erratum) = erratum
        && !judge::leaves_something(&expectation, &erratum.unchecked)
    {
        return Err(Verdict::new(Status::Skip, erratum.reason.clone()));
    }
    let misspelt = project.input_schemas.unread_members(case, &resolved.input);
    if !misspelt.is_empty() {
        return Err(Verdict::broken(
            &misspelt.iter().map(|problem| case.error_at(problem)).collect::<Vec<_>>(),
        ));
    }
    let signer = tested.random_signatures.then(|| project.reference.get(&request.operation)).flatten();
    let signatures = signer.map_or(Signatures::Fixed, Signatures::Random);
    let evaluator = project.reference.get(&request.operation).filter(|_| tested.is_reference());
    let stipulated = evaluator.map_or(&[][..], |operation| operation.stipulated());
    Ok((request, Judge { expectation, erratum, stipulated, is_of_suite: route.is_player, signatures }))
}

impl Project {
    /// What implementations are asked for a case, with the patch of its erratum.
    pub(crate) fn request<'a>(&self, case: Case<'a>) -> Result<Request<'a>, NoRequest> {
        let mut resolved = case.resolve()?;
        if let Ok(expectation) = &resolved.expectation {
            self.errata.apply(&mut resolved.request, expectation);
        }
        Ok(resolved.request)
    }
}

fn not_offered(project: &Project, tested: &ImplementationUnderTest, operation: &str) -> Verdict {
    if project.knows(operation) {
        return Verdict::new(Status::Skip, format!("`{}` does not offer `{operation}`", tested.name));
    }
    let mut advice = did_you_mean(operation, project.reference.names().chain(project.declared_operations()));
    if !tested.is_reference() {
        return Verdict::short(
            Shortfall::Skip,
            format!("no suite and no implementation knows the operation `{operation}`{advice}"),
        );
    }
    if advice.is_empty() {
        advice = "; to judge an implementation of your own, give `--impl-cmd` or name one in runner.toml"
            .to_owned();
    }
    Verdict::new(Status::Error, format!("unknown operation `{operation}`{advice}"))
}
